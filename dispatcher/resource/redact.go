package resource

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/redact"
)

// maxText bounds a text from outside Sluice that goes into a status or an event.
const maxText = 2048

// Redact removes the secrets of every loaded revision from a text, and limits its length.
func (r *Resource) Redact(text string) string { return r.RedactWith(nil, text) }

// RedactWith is like Redact, and also removes the given values.
func (r *Resource) RedactWith(more redact.Values, text string) string {
	if text = r.redactValues(more, text); len(text) > maxText {
		text = text[:maxText] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// Conceal is like Redact, and also removes the values of settings and arguments.
// Those may appear in a status, but not on the bus, which has other readers.
func (r *Resource) Conceal(text string) string {
	if text = r.RedactSecrets(text); text == "" {
		return ""
	}
	for _, value := range r.gather(func(spec *model.Spec) []string { return spec.Private }) {
		text = replaceWord(text, value)
	}
	return r.Redact(text)
}

// replaceWord hides a value where it stands by itself, so that an argument "run" leaves "running" and "/run/" alone.
func replaceWord(text, value string) string {
	joins := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '/' || r == '_' }
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, value)
		if out.WriteString(before); !found {
			return out.String()
		}
		left, _ := utf8.DecodeLastRuneInString(out.String())
		right, _ := utf8.DecodeRuneInString(after)
		// A path or a URL is hidden even where it is part of a longer one.
		if text = after; (joins(left) || joins(right)) && !strings.Contains(value, "/") {
			out.WriteString(value)
		} else {
			out.WriteString(redact.Placeholder)
		}
	}
}

// gather returns values from every loaded revision. The longest come first, since one value may be part of another.
func (r *Resource) gather(of func(*model.Spec) []string) []string {
	values := slices.Clone(of(&r.Spec))
	for _, revision := range r.earlier {
		values = append(values, of(&revision.Spec)...)
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return values
}

// RedactSecrets is [Resource.Redact] without the limit on the length.
func (r *Resource) RedactSecrets(text string) string { return r.redactValues(nil, text) }

func (r *Resource) redactValues(more redact.Values, text string) string {
	if text == "" {
		return ""
	}
	values := redact.Values{}
	maps.Copy(values, more)
	for _, secret := range r.gather(func(spec *model.Spec) []string { return spec.Secrets }) {
		values[secret] = redact.Placeholder
	}
	return redact.ByPattern(values.Hide(text))
}

// ConcealAll is [Resource.Conceal] for a text that may quote any revision in use.
func (r *Resource) ConcealAll(ctx context.Context, text string) string {
	r.LoadRevisionsInUse(ctx)
	return r.Conceal(text)
}
