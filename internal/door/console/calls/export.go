package calls

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	maxExported = 100_000
	// exportTogether is how many calls are in memory at once. No transaction
	// stays open while they are sent.
	exportTogether = 500
	// exportPatience is how long the browser may take to read that many.
	exportPatience = time.Minute
	// maxCell stays under the 32,767 characters past which Excel breaks a row.
	maxCell = 30_000
	// byteOrderMark is how Excel knows UTF-8.
	byteOrderMark = "\uFEFF"
)

func export(v *ui.Visit) error {
	now := time.Now().In(words.Zone(v.Ctx))
	f, err := readFilter(v, now)
	if err != nil {
		return err
	}
	if f.form.Failed() {
		return &fault.Error{Code: fault.Invalid}
	}
	v.Writer.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.Writer.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="calls-%s.csv"`, now.Format(time.DateOnly)))
	f.Paging = admin.Paging{Limit: exportTogether}
	err = writeCalls(v.Ctx, v.Writer, maxExported, func(cursor string) (admin.FoundCalls, error) {
		_ = http.NewResponseController(v.Writer).SetWriteDeadline(time.Now().Add(exportPatience))
		f.Cursor = cursor
		return v.Admin.SearchCalls(v.Ctx, f.CallFilter)
	})
	if err != nil {
		if v.Ctx.Err() == nil {
			v.Admin.Logger.Error("could not finish an export of calls", "error", err)
		}
		panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
	}
	return nil
}

// writeCalls writes up to limit calls, and then a line that says so if there are more.
func writeCalls(ctx context.Context, w io.Writer, limit int, search func(cursor string) (admin.FoundCalls, error)) error {
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return err
	}
	s := newSheet(w, words.Code(ctx))
	s.write(headings(ctx)...)
	for cursor, written := new(""), 0; cursor != nil; {
		found, err := search(*cursor)
		if err != nil {
			return err
		}
		for _, c := range found.Items {
			if written++; written > limit {
				s.write(words.N(ctx, "calls.export_cut", limit))
				return s.flush()
			}
			s.write(cells(ctx, c)...)
		}
		if err := s.flush(); err != nil {
			return err
		}
		cursor = found.Next
	}
	return nil
}

func headings(ctx context.Context) []string {
	all := []string{fmt.Sprintf("%s (%s)", label(ctx, "started"), words.Zone(ctx))}
	for name := range strings.FieldsSeq("agent admin server tool status took_ms conversation rule decided_by reason arguments result call_id") {
		all = append(all, label(ctx, name))
	}
	return all
}

func cells(ctx context.Context, c admin.LoggedCall) []string {
	var ms string
	if d, ok := lasted(c); ok { // whole, since Excel may take a fraction for a date
		ms = strconv.FormatInt(d.Round(time.Millisecond).Milliseconds(), 10)
	}
	return []string{
		c.StartedAt.In(words.Zone(ctx)).Format(time.DateTime), c.Agent, c.Admin, c.Tool.Server, c.Tool.Name, string(c.Status), ms,
		c.Conversation, c.Rule, c.DecidedBy, tool.Clip(c.Reason, maxCell), bodyCell(ctx, c.Arguments), bodyCell(ctx, c.Result), c.ID,
	}
}

func bodyCell(ctx context.Context, b store.Body) string {
	if text := tool.Clip(b.Text, maxCell); len(text) < b.Size {
		return text + words.N(ctx, "calls.cell_cut", b.Size)
	}
	return b.Text
}

// A sheet is CSV in which no cell is a formula.
type sheet struct {
	csv *csv.Writer
	// formula finds where one could begin: at a cell's start, or where an Excel
	// that expects the other separator would start a cell.
	formula *regexp.Regexp
}

// newSheet separates cells as Excel does in the given language.
func newSheet(w io.Writer, language string) sheet {
	out, other := csv.NewWriter(w), ";"
	if out.UseCRLF = true; language != "en" {
		out.Comma, other = ';', ","
	}
	const blank = `[\s\pZ\pC"]*`
	return sheet{out, regexp.MustCompile(`(^|[\n\r` + other + `])(` + blank + `)([=+@-])`)}
}

func (s sheet) write(cells ...string) {
	for i, cell := range cells {
		if strings.ContainsAny(cell, "=+-@") {
			cell = s.formula.ReplaceAllString(cell, "$1$2'$3")
		}
		if start := strings.TrimLeft(cell, " "); strings.HasPrefix(start, "\t") || strings.HasPrefix(start, "\r") {
			cell = "'" + cell
		}
		cells[i] = cell
	}
	_ = s.csv.Write(cells) // flush reports it
}

func (s sheet) flush() error {
	s.csv.Flush()
	return s.csv.Error()
}
