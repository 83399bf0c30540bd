// Package memo keeps what was worked out once.
package memo

import "sync"

// Get returns the cache's value for a key, and builds it if there is none.
// Callers that race may each build one, but all get the same.
func Get[T any](cache *sync.Map, key string, build func() T) T {
	value, ok := cache.Load(key)
	if !ok {
		value, _ = cache.LoadOrStore(key, build())
	}
	return value.(T) //nolint:forcetypeassert // each cache holds one type
}
