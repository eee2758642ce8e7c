// Package page draws a match, or two sides of one, as one HTML file that needs no
// network. The answer is plain HTML. A script adds the means to move through the
// ticks, from a film that is embedded in the file.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
)

//go:embed page.html page.css *.js
var sources embed.FS

// embedded returns embedded files, end to end.
func embedded(names ...string) string {
	var b strings.Builder
	for _, name := range names {
		content, _ := sources.ReadFile(name) // The compiler has seen to it.
		b.Write(content)
	}
	// A checkout with CRLF would have a script that fails its hash, because browsers read LF.
	return strings.ReplaceAll(b.String(), "\r\n", "\n")
}

// The template is parsed on first use, because most runs draw no page. It makes
// markup harmless, but would let control characters through.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{"text": text.Printable, "code": text.Code}).Parse(embedded("page.html")))
})

// A Page is what there is to show.
type Page struct {
	Game string

	// Sides says what side a is, and side b if there is one.
	Sides []string

	// Headline is the answer, and Step is named after it. Without an answer, a film gives
	// its ticks as the headline. Fine is set if nothing is wrong.
	Headline, Step string
	Fine           bool

	// Warnings come before the headline, and Remarks follow it. Next is a command to run, and NextWhy says what for.
	// Notes come after the source lines.
	Warnings, Remarks, Notes []string
	Next, NextWhy            string

	// Report is nil unless the sides differ.
	Report *explain.Report

	// Window says which part of the match the film has if not all, or why there is no film.
	Window string

	Source proof.Chain
	Tables []Table

	// These are nil if there is nothing to draw.
	chart *chart
	film  *film
}

// A Table has facts about both sides.
type Table struct {
	Title string
	Rows  []explain.Field
}

// Explain makes a report the page's answer.
func (p *Page) Explain(r *explain.Report) {
	p.Report, p.Step = r, r.Step
	p.Headline = "Divergent at tick " + itoa(r.Tick)
	if r.Unavailable == explain.BeforeWindow {
		p.Headline = "Already divergent at tick " + itoa(r.Tick)
	}
	p.Remarks = append(p.Remarks, r.Advice)
}

// A view is the data that page.html is filled with.
type view struct {
	*Page
	Chart *chart

	// HasOneSide is set for a film of one side, whatever the answer compares.
	HasOneSide bool

	Style template.CSS

	// These are empty without a film.
	Film, ScriptHash string
	Script           template.JS
	LeftOut          []string
}

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	v := view{Page: p, Chart: p.chart, Style: template.CSS(embedded("page.css"))}
	if cause := p.Source.Cause; cause != "" && !slices.Contains(p.Remarks, cause) {
		p.Remarks = append(p.Remarks, cause)
	}
	if p.film != nil {
		script := embedded("film.js", "table.js", "unit.js", "listing.js", "map.js", "plot.js", "clock.js", "page.js")
		hash := sha256.Sum256([]byte(script))
		v.Script, v.ScriptHash = template.JS(script), base64.StdEncoding.EncodeToString(hash[:])
		// This alphabet has nothing that HTML must escape.
		v.Film = base64.URLEncoding.EncodeToString(p.film.encode(p.Report))
		v.LeftOut, v.HasOneSide = p.film.notes, len(p.film.Sides) == 1
	}
	return pageTemplate().Execute(w, v)
}

// Save writes the page to a file, which must be new or another page.
func (p *Page) Save(path string) error { return safefile.Replace(path, safefile.Page, p.Write) }

// FilmOrSayWhy films a scene, and otherwise leaves the page with its answer and the reason.
func (p *Page) FilmOrSayWhy(scene Scene, err error) {
	if err == nil {
		err = p.Film(scene)
	}
	if err != nil {
		p.Window = "This page has no ticks to move through: " + fault.Detail(err) + "."
	}
}
