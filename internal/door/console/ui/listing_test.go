package ui

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func numbered(n int) (rows []string) {
	for i := range n {
		rows = append(rows, fmt.Sprint("Стол ", i+1))
	}
	return rows
}

// cutAt cuts a list in which the rows that end in 7 are urgent.
func cutAt(t *testing.T, address string, all []string) ([]string, Pager) {
	t.Helper()
	at, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return List[string]{
		Parameter: "page",
		Texts:     func(row string) []string { return []string{row} },
		Urgency:   func(row string) int { return strings.Count(row[len(row)-1:], "7") },
	}.Cut(NewListing(at.Path, at.Query(), "agent"), all)
}

func TestFollowingNextShowsEachRowOnce(t *testing.T) {
	for size, want := range map[int]int{0: 1, ListSize: 1, ListSize + 1: 2, 3 * ListSize: 3} {
		all, pages := numbered(size), 0
		var seen []string
		for address := "/desks"; address != ""; pages++ {
			rows, pager := cutAt(t, address, all)
			seen, address = append(seen, rows...), pager.next
		}
		if slices.Sort(seen); pages != want || !slices.Equal(seen, slices.Sorted(slices.Values(all))) {
			t.Errorf("%d rows came in %d pages as %v; want %d pages", size, pages, seen, want)
		}
	}
}

func TestAPageThatIsNotThereGivesTheNearest(t *testing.T) {
	for page, want := range map[string]int{"": 1, "0": 1, "-4": 1, "two": 1, "2": 2, "9": 3, "99999999999999999999": 3} {
		if rows, pager := cutAt(t, "/desks?page="+page, numbered(2*ListSize+1)); pager.Number != want || len(rows) == 0 {
			t.Errorf("page %q gave page %d with %d rows; want page %d", page, pager.Number, len(rows), want)
		}
	}
}

func TestUrgentRowsLeadOnlyALongList(t *testing.T) {
	if rows, pager := cutAt(t, "/desks", numbered(ListSize)); !slices.Equal(rows, numbered(ListSize)) || pager.urgent != 0 {
		t.Errorf("a short list became %v, with %d urgent", rows, pager.urgent)
	}
	if rows, _ := cutAt(t, "/desks", numbered(40)); !slices.Equal(rows[:5], []string{"Стол 7", "Стол 17", "Стол 27", "Стол 37", "Стол 1"}) {
		t.Errorf("a long list became %v", rows)
	}
	if _, pager := cutAt(t, "/desks?q=40&page=2&agent=a", numbered(40)); pager.urgent != 4 || pager.first != "/desks?agent=a" {
		t.Errorf("a search tells of %d urgent rows at %q; want 4 at the list's start", pager.urgent, pager.first)
	}
}

func TestASearchNeedsEachWordAndAnExactMatchLeads(t *testing.T) {
	for search, want := range map[string][]string{
		"стол 3": {"Стол 3", "Стол 37", "Стол 13"}, " 3  СТО ": {"Стол 37", "Стол 3", "Стол 13"}, "стол стул": nil,
	} {
		rows, _ := cutAt(t, "/desks?q="+url.QueryEscape(search), numbered(40))
		if !slices.Equal(rows[:min(len(rows), 3)], want) {
			t.Errorf("%q found %v; want it to start with %v", search, rows, want)
		}
	}
}

func TestLinksKeepTheSearchAsText(t *testing.T) {
	const search = "a&page=9#<b>"
	_, pager := cutAt(t, "/desks?page=2&q="+url.QueryEscape(search), slices.Repeat([]string{search}, 3*ListSize))
	for link, page := range map[string]string{pager.previous: "1", pager.next: "3"} {
		if want := "/desks?page=" + page + "&q=a%26page%3D9%23%3Cb%3E"; link != want {
			t.Errorf("got %q, want %q", link, want)
		}
	}
}
