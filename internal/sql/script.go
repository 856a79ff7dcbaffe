// Package sql splits a script of Flink SQL into its statements, as Flink's SQL client does, and digests it.
// It knows only enough of the language for that. Flink's own parser reads each statement, in the job's pod.
package sql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/model"
)

// Script is a script in the form that the runner reads.
type Script struct {
	Statements []Statement `json:"statements"`
	// Digest is the same for scripts that differ only in comments and layout. It is part of a revision, so its method must not change.
	Digest string `json:"digest"`
	// RuntimeMode is the last value that the script sets execution.runtime-mode to.
	RuntimeMode    string `json:"runtimeMode,omitempty"`
	HasOptionsHint bool   `json:"hasOptionsHint,omitempty"`

	// Options are all pairs of the form 'key' = 'value'.
	Options  [][2]string `json:"-"`
	Warnings []string    `json:"-"`
}

// Statement has blanks in place of its comments, so that Flink's lines and columns are those of the script.
type Statement struct {
	Position
	Text string `json:"text"`
	// Parts is set if the statement has variables. Every second part is the name of one, and stands within a string.
	Parts []string `json:"parts,omitempty"`
}

// Position counts from 1.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

func (p Position) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d, column %d: %s", p.Line, p.Column, fmt.Sprintf(format, args...))
}

// Read returns the first mistake that shows without Flink's parser.
func Read(text string) (*Script, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	tokens, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	script, digested := &Script{}, []string{}
	for _, all := range split(tokens) {
		code := slices.DeleteFunc(slices.Clone(all), token.isLayout)
		if ignored, err := script.readSet(code); err != nil {
			return nil, err
		} else if ignored {
			continue
		}
		statement, err := newStatement(all)
		if err != nil {
			return nil, err
		}
		script.Statements = append(script.Statements, statement)
		script.readOptions(code)
		for _, t := range code {
			digested = append(digested, t.text)
		}
		digested = append(digested, ";")
	}
	if len(script.Statements) == 0 {
		return nil, errors.New("has no statement")
	}
	script.Digest = model.Digest(32, digested...)
	return script, nil
}

func (t token) isLayout() bool { return t.kind == blank || t.kind == comment }

// split returns the statements without their last semicolon. That of EXECUTE STATEMENT SET comes after its END.
func split(tokens []token) (statements [][]token) {
	var current []token
	var last, beforeLast token
	inSet := false
	for _, t := range append(tokens, token{text: ";"}) {
		switch {
		case t.isLayout() && current == nil:
			continue
		case t.is(";") && (!inSet || last.is("END") && beforeLast.is(";")):
			if current != nil {
				statements = append(statements, current)
			}
			current, inSet = nil, false
		default:
			current, inSet = append(current, t), inSet || t.is("BEGIN") && last.is("SET") && beforeLast.is("STATEMENT")
		}
		if !t.isLayout() {
			beforeLast, last = last, t
		}
	}
	if current != nil {
		statements = append(statements, current[:len(current)-1]) // Flink's parser reports the missing END.
	}
	return statements
}

func (s *Script) readOptions(code []token) {
	for i, t := range code[1:] {
		s.HasOptionsHint = s.HasOptionsHint || t.is("OPTIONS") && (code[i].is(hintStart) || code[i].is(",")) && i+2 < len(code) && code[i+2].is("(")
		if i > 0 && t.kind == literal && code[i].is("=") && code[i-1].kind == literal {
			s.Options = append(s.Options, [2]string{code[i-1].unquoted(), t.unquoted()})
		}
	}
}

func (t token) unquoted() string {
	if t.kind != literal {
		return t.text
	}
	return strings.ReplaceAll(t.text[strings.IndexByte(t.text, '\'')+1:len(t.text)-1], "''", "'")
}
