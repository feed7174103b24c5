package ui

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// ListSize is how many rows a page of a [List] has. It fills a grid of two, three or four columns.
const ListSize = 24

const searchField = "q"

// A Listing is a page's search, and the place in each of its lists. Both live in
// the address, so they need no script, and survive a reload and a live redraw.
type Listing struct {
	path  string
	query url.Values
	kept  []string
	long  bool
}

// NewListing reads a listing from the query of the page at path. kept names the
// page's other parameters, which outlast a new search.
func NewListing(path string, query url.Values, kept ...string) *Listing {
	return &Listing{path: path, query: query, kept: kept}
}

// Search returns what is searched for, or "".
func (l *Listing) Search() string { return strings.TrimSpace(l.query.Get(searchField)) }

// Long reports whether a list that has been cut takes more than a page.
func (l *Listing) Long() bool { return l.long }

// Address returns the page's own, but for the given pairs of a name and its value. An empty value removes the name.
func (l *Listing) Address(pairs ...string) string { return l.At(l.path, pairs...) }

// At is [Listing.Address] with another path, for a page that leads back to the listing.
func (l *Listing) At(path string, pairs ...string) string {
	query := url.Values{}
	maps.Copy(query, l.query)
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	if maps.DeleteFunc(query, func(name string, _ []string) bool { return query.Get(name) == "" }); len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// start returns the address with no search, and each list at its first page.
func (l *Listing) start() string {
	query := url.Values{}
	for _, name := range l.kept {
		query.Set(name, l.query.Get(name))
	}
	return NewListing(l.path, query).Address()
}

// A List says how to search and page rows of one kind.
type List[Row any] struct {
	// Parameter holds its page's number in the address.
	Parameter string
	// Anchor is the id that its links scroll to, if it is not at the top of the page.
	Anchor string
	// Texts are what a search looks in. They must hold nothing that the viewer may not see.
	Texts func(Row) []string
	// Urgency is above zero for a row that needs attention. It may be nil.
	Urgency func(Row) int
}

// A Pager is where a page stands in its list.
type Pager struct {
	// All counts the list's rows, and Found those that match the search.
	All, Found int
	// Number is the page's, from 1.
	Number int

	urgent                int // of All
	first, previous, next string
}

// Cut returns the page of rows that the listing asks for, or the nearest that there is.
// Rows keep their order, but that an exact match leads, and then, in a list of
// more than a page, the urgent ones.
func (list List[Row]) Cut(l *Listing, all []Row) ([]Row, Pager) {
	type match struct{ row, exact, urgency int }
	var found []match
	search, long, p := l.Search(), len(all) > ListSize, Pager{All: len(all)}
	l.long = l.long || long
	for i, row := range all {
		m := match{row: i}
		if long && list.Urgency != nil {
			if m.urgency = list.Urgency(row); m.urgency > 0 {
				p.urgent++
			}
		}
		if search != "" {
			texts := list.Texts(row)
			if !Matches(search, texts...) {
				continue
			}
			if slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(text, search) }) {
				m.exact = 1
			}
		}
		found = append(found, m)
	}
	slices.SortFunc(found, func(a, b match) int { return cmp.Or(b.exact-a.exact, b.urgency-a.urgency, a.row-b.row) })

	asked, _ := strconv.Atoi(l.query.Get(list.Parameter))
	p.Found = len(found)
	p.Number = max(min(asked, (p.Found+ListSize-1)/ListSize), 1)
	if p.Number > 1 {
		p.previous = list.link(l.Address(list.Parameter, strconv.Itoa(p.Number-1)))
	}
	if p.to() < p.Found {
		p.next = list.link(l.Address(list.Parameter, strconv.Itoa(p.Number+1)))
	}
	if p.Number > 1 || search != "" {
		p.first = list.link(l.start())
	}
	rows := make([]Row, 0, ListSize)
	for _, m := range found[p.from():p.to()] {
		rows = append(rows, all[m.row])
	}
	return rows, p
}

func (list List[Row]) link(address string) string {
	if list.Anchor == "" {
		return address
	}
	return address + "#" + list.Anchor
}

func (p Pager) from() int { return (p.Number - 1) * ListSize }

func (p Pager) to() int { return min(p.Number*ListSize, p.Found) }

// Matches reports whether each word of a search is in one of the texts.
func Matches(search string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, " "))
	for word := range strings.FieldsSeq(strings.ToLower(search)) {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}
