package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// percentile writes the value that rank percent of the values do not exceed.
func percentile(values []float64, rank int) string {
	return fmt.Sprintf("%.1f", slices.Sorted(slices.Values(values))[(len(values)*rank+99)/100-1])
}

// whole writes a figure as 12,345.
func whole[N int | float64](figure N) string {
	if math.IsNaN(float64(figure)) {
		return "n/a"
	}
	return message.NewPrinter(language.English).Sprintf("%.0f", float64(figure))
}

// table writes Markdown with a column of names and then columns of figures.
func table(headings []string, rows [][]string) string {
	var text strings.Builder
	rule := append([]string{"---"}, slices.Repeat([]string{"--:"}, len(headings)-1)...)
	for _, cells := range append([][]string{headings, rule}, rows...) {
		text.WriteString("| " + strings.Join(cells, " | ") + " |\n")
	}
	return text.String()
}

func timed(do func() error) (time.Duration, error) {
	began := time.Now()
	err := do()
	return time.Since(began), err
}

func sizeOf(bytes int) string {
	if bytes%(1<<10) == 0 {
		return whole(bytes>>10) + " KiB"
	}
	return whole(bytes) + " B"
}
