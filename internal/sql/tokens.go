package sql

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	symbol tokenKind = iota
	word
	literal
	variable
	comment
	blank
)

// token is a piece of a script. All tokens together are the whole script.
type token struct {
	Position
	kind tokenKind
	text string
}

func (t token) is(text string) bool { return t.kind != literal && strings.EqualFold(t.text, text) }

// variablePattern has upper-case names only, as for Flink's settings. Some connectors give ${name} a meaning of their own.
const variablePattern = `\$\{[A-Z_][A-Z0-9_]*\}`

var leadingVariable = regexp.MustCompile(`^` + variablePattern)

// tokenize takes only -- and /* for the start of a comment, like Flink's SQL client. A hint is no comment.
func tokenize(script string) (tokens []token, _ error) {
	at := Position{Line: 1, Column: 1}
	for rest := script; rest != ""; {
		kind, length, unclosed := next(rest)
		if unclosed != "" {
			return nil, at.errorf("this %s is never closed", unclosed)
		}
		text := rest[:length]
		tokens, rest = append(tokens, token{at, kind, text}), rest[length:]
		if last := strings.LastIndexByte(text, '\n'); last >= 0 {
			at, text = Position{Line: at.Line + strings.Count(text, "\n"), Column: 1}, text[last+1:]
		}
		at.Column += utf8.RuneCountInString(text)
	}
	return tokens, nil
}

// next measures the token at the start of a text, or names the kind of token that has no end.
func next(text string) (_ tokenKind, length int, unclosed string) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsSpace(first):
		return blank, span(text, unicode.IsSpace), ""
	case strings.HasPrefix(text, "--"):
		return comment, span(text, func(r rune) bool { return r != '\n' }), ""
	case strings.HasPrefix(text, hintStart):
		return symbol, len(hintStart), ""
	case strings.HasPrefix(text, "/*"):
		inside, _, closed := strings.Cut(text[2:], "*/")
		if !closed {
			return comment, 0, "comment"
		}
		return comment, len(inside) + len("/**/"), ""
	case first == '\'':
		return quoted(text, 0, literal, "string")
	case first == '`':
		return quoted(text, 0, word, "name")
	case strings.HasPrefix(text, "${") && leadingVariable.MatchString(text):
		return variable, strings.IndexByte(text, '}') + 1, ""
	case inWord(first):
		if length = span(text, inWord); strings.HasPrefix(text[length:], "'") {
			return quoted(text, length, literal, "string") // It has a prefix, as in X'1F'.
		}
		return word, length, ""
	case inOperator(first):
		return symbol, span(text, inOperator), ""
	default:
		return symbol, size, ""
	}
}

const hintStart = "/*+"

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_$.", r)
}

func inOperator(r rune) bool { return strings.ContainsRune("<>=!|", r) }

func span(text string, belongs func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, belongs))
}

// quoted measures up to the quote that closes the one at the given index. Within, a quote is doubled, or follows a backslash in E'…'.
func quoted(text string, open int, kind tokenKind, name string) (_ tokenKind, length int, unclosed string) {
	quote, escapes := text[open], strings.EqualFold(text[:open], "E")
	for i := open + 1; i < len(text); i++ {
		switch {
		case escapes && text[i] == '\\', text[i] == quote && i+1 < len(text) && text[i+1] == quote:
			i++
		case text[i] == quote:
			return kind, i + 1, ""
		}
	}
	return kind, 0, name
}
