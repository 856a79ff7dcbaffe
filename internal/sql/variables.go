package sql

import (
	"regexp"
	"strings"
)

// reference matches a variable in a string, and its escaped form, which has two dollar signs.
var reference = regexp.MustCompile(`\$?` + variablePattern)

// IsVariable reports a value that is nothing but a variable.
func IsVariable(value string) bool { return leadingVariable.FindString(value) == value }

// statementBuilder writes a statement twice: as it stands, and in parts around its variables.
type statementBuilder struct {
	text, part strings.Builder
	parts      []string
}

func newStatement(tokens []token) (Statement, error) {
	var b statementBuilder
	var last, beforeLast token
	// Flink shows the text of a query, and a job's settings, in its plan, its log and its UI.
	shown := tokens[0].is("SET")
	for _, t := range tokens {
		known := len(b.parts)
		b.add(t)
		isValue := last.is("=") && beforeLast.kind == literal && !shown && (t.kind == variable || t.text[0] == '\'')
		if len(b.parts) > known && !isValue {
			name := b.parts[known+1]
			return Statement{}, t.errorf("${%s} may stand only in the value of a WITH option, since Flink shows a job's queries and settings. "+
				"For the text itself, write $${%s}", name, name)
		}
		if shown = shown || t.is("SELECT") || t.is("INSERT") || t.is("VALUES"); !t.isLayout() {
			beforeLast, last = last, t
		}
	}
	statement := Statement{Position: tokens[0].Position, Text: strings.TrimSpace(b.text.String())}
	if b.parts != nil {
		b.parts = append(b.parts, strings.TrimRight(b.part.String(), " \t\n"))
		statement.Parts = b.parts
	}
	return statement, nil
}

func (b *statementBuilder) add(t token) {
	switch t.kind {
	case comment:
		b.write(strings.Map(func(r rune) rune {
			if r == '\n' {
				return r
			}
			return ' '
		}, t.text))
	case variable:
		b.part.WriteString("'")
		b.variable(t.text, "'$"+nameIn(t.text)+"'") // That has the same length.
		b.part.WriteString("'")
	case literal:
		b.addString(t.text)
	default:
		b.write(t.text)
	}
}

func (b *statementBuilder) addString(text string) {
	done := 0
	for _, match := range reference.FindAllStringIndex(text, -1) {
		b.write(text[done:match[0]])
		if found := text[match[0]:match[1]]; strings.HasPrefix(found, "$$") {
			b.write(found[1:])
		} else {
			b.variable(found, found)
		}
		done = match[1]
	}
	b.write(text[done:])
}

func (b *statementBuilder) write(text string) {
	b.text.WriteString(text)
	b.part.WriteString(text)
}

func (b *statementBuilder) variable(reference, placeholder string) {
	b.text.WriteString(placeholder)
	b.parts = append(b.parts, b.part.String(), nameIn(reference))
	b.part.Reset()
}

func nameIn(reference string) string { return strings.Trim(reference, "${}") }
