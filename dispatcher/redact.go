package dispatcher

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const hidden = "******"

// maxText bounds a text from elsewhere that goes into a status or an event.
const maxText = 2048

// These find secrets that the manifest does not show, such as those from a Secret, by what stands around them.
var (
	passwordInURL = regexp.MustCompile(`(://[^/\s:@]*:)[^/\s@]+@`)
	namedSecret   = regexp.MustCompile(`(?i)((?:passw|pwd|secret|token|credential|signature|(?:api|access|account)[-_.]?key)[\w.-]*=)(?:"[^"]*"|'[^']*'|[^\s&;,]+)`)
)

// redact removes the secrets of every revision that the step knows from a text.
func (s *step) redact(text string) string {
	if text == "" {
		return ""
	}
	secrets := slices.Clone(s.spec.Secrets)
	for _, revision := range s.earlier {
		secrets = append(secrets, revision.spec.Secrets...)
	}
	// One secret may be part of another.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	if strings.Contains(text, "@") {
		text = passwordInURL.ReplaceAllString(text, "${1}"+hidden+"@")
	}
	if strings.Contains(text, "=") {
		text = namedSecret.ReplaceAllString(text, "${1}"+hidden)
	}
	if len(text) > maxText {
		text = text[:maxText] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
