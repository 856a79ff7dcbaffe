package dialects

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/flinkconf"
)

// SensitiveWords is a pattern for the parts of a name that make its value a secret.
const SensitiveWords = `passw|passphrase|pwd|[-_.]pass\b|secret|token|credential|signature|[?&]sig\b|(?:api|access|account|service|private)[-_.]?key`

// sensitiveName also covers the other settings whose values Flink itself hides.
var sensitiveName = regexp.MustCompile(`(?i)` + SensitiveWords + `|auth-params|basic-auth|jaas\.config|http-headers`)

// secretLocationKey matches the settings that only say where credentials are.
var secretLocationKey = regexp.MustCompile(`^kubernetes\.(secrets|env\.secretKeyRef|container\.image\.pull-secrets)$|credentials\.provider$`)

// quoted finds the parts of a longer value, such as the password in a JAAS entry.
var quoted = regexp.MustCompile(`"([^"]+)"|'([^']+)'`)

// inlinePassword finds a password in a value whose own name is harmless, such as a JDBC URL or Java's options.
var inlinePassword = regexp.MustCompile(`://[^/\s:@]*:([^/\s@]+)@|(?i:password|secret)=("[^"]*"|'[^']*'|[^\s&;,]+)`)

func inlineSecrets(value string) (secrets []string) {
	// The pattern is slow on a long value, and most have neither.
	if lower := strings.ToLower(value); !strings.Contains(value, "@") && !strings.Contains(lower, "password=") && !strings.Contains(lower, "secret=") {
		return nil
	}
	for _, match := range inlinePassword.FindAllStringSubmatch(value, -1) {
		if inner := strings.Trim(match[1]+match[2], `"'`); !TrivialSecret(inner) {
			secrets = append(secrets, inner)
		}
	}
	return secrets
}

const shortestSecret = 4

// TrivialSecret reports a value that is not worth hiding: without every "true" and "1", messages would be unreadable.
func TrivialSecret(value string) bool {
	return len(value) < shortestSecret || value == "true" || value == "false"
}

// Secrets returns the values that are secret by their names: those of settings, variables and flags.
func Secrets(settings flinkconf.Settings, env []corev1.EnvVar, args []string) []string {
	var secrets []string
	consider := func(name, value string) {
		secrets = append(secrets, inlineSecrets(value)...)
		if TrivialSecret(value) || !sensitiveName.MatchString(name) || secretLocationKey.MatchString(name) {
			return
		}
		secrets = append(secrets, value)
		for _, match := range quoted.FindAllStringSubmatch(value, -1) {
			if inner := match[1] + match[2]; len(inner) >= shortestSecret {
				secrets = append(secrets, inner)
			}
		}
	}
	for key, value := range settings {
		consider(key, value)
	}
	for _, variable := range env {
		consider(variable.Name, variable.Value)
	}
	for i, arg := range args {
		if name, value, joined := strings.Cut(arg, "="); joined {
			consider(name, value)
		} else if strings.HasPrefix(arg, "-") && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--") {
			consider(arg, args[i+1])
		}
		secrets = append(secrets, inlineSecrets(arg)...)
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// RequestSecrets returns the credentials that may be needed to fetch a URL: its user and query, and the headers sent with it.
func RequestSecrets(address string, headers map[string]string) []string {
	var secrets []string
	if parsed, err := url.Parse(address); err != nil {
		secrets = append(secrets, address)
	} else {
		password, _ := parsed.User.Password()
		secrets = append(secrets, parsed.User.String(), parsed.User.Username(), password)
		for parameter := range strings.SplitSeq(parsed.RawQuery, "&") {
			value := parameter[strings.IndexByte(parameter, '=')+1:]
			plain, _ := url.QueryUnescape(value) // What cannot be unescaped has no second form.
			secrets = append(secrets, value, plain)
		}
	}
	for _, value := range headers {
		_, credentials, _ := strings.Cut(value, " ")
		secrets = append(secrets, value, credentials)
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), TrivialSecret)
}

// PrivateValues returns the values of settings and arguments that would say something if a job quoted them.
// The folders of state are not among them, nor any part of one: a decision cannot be explained without its restore points.
func PrivateValues(settings flinkconf.Settings, args []string) []string {
	var values, folders []string
	for key, value := range settings {
		if flinkconf.CheckpointFolder.Is(key) || flinkconf.SavepointFolder.Is(key) || flinkconf.RestorePath.Is(key) {
			folders = append(folders, value)
		} else {
			values = append(values, strings.TrimSpace(value))
		}
	}
	for _, arg := range args {
		if _, value, joined := strings.Cut(arg, "="); joined {
			values = append(values, value)
		}
		values = append(values, arg)
	}
	return slices.DeleteFunc(values, func(value string) bool {
		return TrivialSecret(value) || slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(folder, value) })
	})
}
