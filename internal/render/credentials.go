package render

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// credentials are values that only a Secret may show, longest first, since one may be part of another.
type credentials []string

// credentialsOf leaves out a value such as ${S3_KEY}, which only says where the credential is.
func credentialsOf(secrets []string) credentials {
	own := slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool {
		return expansion.ReplaceAllString(reference.ReplaceAllString(secret, ""), "") == ""
	})
	slices.SortFunc(own, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(own)
}

// quoting is what a list in a setting may add to an element.
var quoting = strings.NewReplacer(`\`, "", `"`, "", `'`, "")

func (c credentials) in(text string) bool {
	text = quoting.Replace(text)
	return slices.ContainsFunc(c, func(value string) bool { return indexWord(text, quoting.Replace(value)) >= 0 })
}

// replace passes each credential in the text through one function, and what lies between them through the other.
func (c credentials) replace(text string, between, credential func(string) string) string {
	for i, value := range c {
		var out strings.Builder
		for at := indexWord(text, value); at >= 0; at = indexWord(text, value) {
			out.WriteString(c[i+1:].replace(text[:at], between, credential) + credential(value))
			text = text[at+len(value):]
		}
		if out.Len() > 0 {
			return out.String() + c[i+1:].replace(text, between, credential)
		}
	}
	return between(text)
}

// expansion matches what Kubernetes gives a meaning to in an argument or a variable.
var expansion = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// refer returns a text that Kubernetes expands to the same as the given one, with a variable in place of each credential.
func (c credentials) refer(text string, variable func(value string) string) string {
	if len(c) == 0 {
		return text
	}
	var out, plain strings.Builder
	found, done := false, 0
	flush := func() {
		out.WriteString(c.replace(plain.String(), strings.NewReplacer("$", "$$").Replace, func(value string) string {
			found = true
			return "$(" + variable(value) + ")"
		}))
		plain.Reset()
	}
	for _, match := range expansion.FindAllStringIndex(text, -1) {
		plain.WriteString(text[done:match[0]])
		if done = match[1]; text[match[0]:done] == "$$" {
			plain.WriteString("$")
		} else {
			flush()
			out.WriteString(text[match[0]:done])
		}
	}
	plain.WriteString(text[done:])
	if flush(); !found {
		return text
	}
	return out.String()
}

// indexWord finds a value where it stands by itself. To hide a password "flink" in "/opt/flink" would give it away.
func indexWord(text, value string) int {
	joins := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./", r) }
	for from := 0; value != ""; {
		at := strings.Index(text[from:], value)
		if at < 0 {
			break
		}
		at += from
		left, _ := utf8.DecodeLastRuneInString(text[:at])
		right, _ := utf8.DecodeRuneInString(text[at+len(value):])
		if !joins(left) && !joins(right) {
			return at
		}
		from = at + 1
	}
	return -1
}
