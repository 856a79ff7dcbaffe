package redact

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
)

// Values maps each secret value to what is shown in its place.
type Values map[string]string

// AddSecret takes the data of a Kubernetes Secret. Each value is shown as its key, so that a message still says what it is about.
func (v Values) AddSecret(data map[string][]byte) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if !utf8.Valid(data[key]) {
			continue
		}
		text := string(data[key])
		for _, value := range append(credentialsIn(text), strings.TrimSpace(text)) {
			if !dialects.TrivialSecret(value) && v[value] == "" {
				v[value] = "${" + key + "}"
			}
		}
	}
}

// credentialsIn finds the parts of a file or a URL that a message may quote by themselves, such as the password in a JAAS entry.
func credentialsIn(text string) (found []string) {
	for line := range strings.Lines(text) {
		// The patterns are slow on a bundle of certificates.
		if !strings.ContainsAny(line, ":=") {
			continue
		}
		for _, match := range labelled.FindAllStringSubmatch(line, -1) {
			found = append(found, strings.Trim(strings.TrimPrefix(match[0], match[1]), `"'`))
		}
		for _, match := range passwordInURL.FindAllStringSubmatch(line, -1) {
			found = append(found, strings.TrimSuffix(strings.TrimPrefix(match[0], match[1]), "@"))
		}
	}
	return found
}

// Hide replaces the values in a text, except within [model.Phrases] and the names of Flink's packages.
func (v Values) Hide(text string) string {
	var quoted []string
	for value := range v {
		if strings.Contains(text, value) {
			quoted = append(quoted, value)
		}
	}
	if len(quoted) == 0 {
		return text
	}
	words := slices.Concat(quoted, model.Phrases, []string{"org.apache.flink."})
	// One value may be the beginning of another.
	slices.SortFunc(words, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, word := range words {
		pairs = append(pairs, word, cmp.Or(v[word], word))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// exceptionType matches the beginning of a cause up to its message. That of a Python error has the place in the script.
var exceptionType = regexp.MustCompile(`^(?:File "[^"]*", line \d+, in \S+: )?[\w.$]*(?:Exception|Error): `)

// Withhold leaves only the exception's type and the [model.Phrases] of a cause. It is for a cause whose secrets are not known.
func Withhold(cause string) string {
	thrown := exceptionType.FindString(cause)
	kept := slices.DeleteFunc(slices.Clone(model.Phrases), func(phrase string) bool { return !strings.Contains(cause[len(thrown):], phrase) })
	return thrown + strings.Join(append(kept, Placeholder), " ")
}
