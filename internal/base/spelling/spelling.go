// Package spelling finds the name that a person probably meant.
package spelling

import "strings"

// Nearest returns the known name that word is most likely a slip for, or "" if it is like none.
// A slip is another letter case, or one or two wrong letters.
func Nearest(word string, known []string) (nearest string) {
	word = strings.ToLower(word)
	least := min(len(word)/4, 2) + 1
	for _, name := range known {
		if d := distance(word, strings.ToLower(name)); d < least {
			nearest, least = name, d
		}
	}
	return nearest
}

// distance counts the letters that must be added, dropped, changed or swapped with the next to make a of b.
func distance(a, b string) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			if i == 0 || j == 0 {
				cost[i][j] = i + j
				continue
			}
			change := cost[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			cost[i][j] = min(change, cost[i-1][j]+1, cost[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost[i][j] = min(cost[i][j], cost[i-2][j-2]+1)
			}
		}
	}
	return cost[len(a)][len(b)]
}
