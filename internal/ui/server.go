// Package ui serves the dashboard: a page from the binary, and the WebSocket that keeps it up to date.
package ui

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/sluice-operator/sluice/internal/history"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/view"
)

//go:embed page
var embedded embed.FS

// policy lets the page load only its own files. Trusted Types make the browser refuse any text that a script would turn into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Describer reads what `sluice status` shows of a resource.
type Describer func(context.Context, model.Ref) (view.Detail, error)

// Server is the dashboard. It can change nothing.
type Server struct {
	Fleet    *Fleet
	History  history.Source
	Describe Describer
	// DescribeAutoscaler returns nil if the autoscaler is off. With an error, it may still return what the resource itself tells.
	DescribeAutoscaler func(context.Context, model.Ref) (*view.Autoscaler, error)
	// Scope tells the reader which cluster and namespaces these are.
	Scope string
}

// Listen refuses any address but a loopback one, since the page has no login.
func Listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || !loopback(host) {
		return nil, fmt.Errorf("%.100q is not a loopback address with a port, such as 127.0.0.1:7480; the dashboard has no login, so it serves this machine alone", address)
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

func loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Handler serves the page and its updates.
func (s Server) Handler() http.Handler {
	page, _ := fs.Sub(embedded, "page") // The name is valid.
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /api/updates", s.updates)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		switch site := r.Header.Get("Sec-Fetch-Site"); {
		// Any site can point a name of its own at 127.0.0.1.
		case !loopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "the dashboard answers only to localhost and loopback addresses", http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/api/") && (site == "cross-site" || site == "same-site"):
			http.Error(w, "the dashboard's data is for its own page", http.StatusForbidden)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}
