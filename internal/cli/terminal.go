package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// harmless keeps a text from elsewhere from steering the terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return ' '
		case unicode.IsControl(r):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

// rawControls are those that encoding/json leaves as they are. Some terminals obey them, and YAML refuses them.
var rawControls = regexp.MustCompile(`[\x7f-\x{9f}]`)

// harmlessJSON escapes them, which changes no value.
func harmlessJSON(encoded []byte) []byte {
	return rawControls.ReplaceAllFunc(encoded, func(control []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0]) })
}

// openInput takes - for standard input. Its error leaves the path to the caller.
func openInput(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	file, err := os.Open(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathError.Err
	}
	return file, err
}
