package config

import (
	"fmt"
	"strings"
)

// Nearest returns the valid name that word is most likely a slip for, if any is
// close enough. Of equally close names it returns the first in the alphabet.
func Nearest(word string, valid []string) (string, bool) {
	typed := []rune(strings.ToLower(word))
	nearest, least := "", 0
	for _, name := range valid {
		meant := []rune(strings.ToLower(name))
		tolerance := max(1, max(len(typed), len(meant))/3)
		if len(typed) > len(meant)+tolerance {
			continue
		}
		if d := distance(typed, meant); d <= tolerance && (nearest == "" || d < least || d == least && name < nearest) {
			nearest, least = name, d
		}
	}
	return nearest, nearest != ""
}

// distance counts the letters added, dropped, changed or swapped.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			change := 1
			if a[i-1] == b[j-1] {
				change = 0
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, d[i-1][j-1]+change)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

func suggest(word string, valid []string) string {
	if name, ok := Nearest(word, valid); ok {
		return fmt.Sprintf("did you mean %q?", name)
	}
	return "use one of " + strings.Join(valid, ", ")
}
