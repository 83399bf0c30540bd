// Command empty does nothing. Its start is the unit of the benchmark.
package main

func main() {}
