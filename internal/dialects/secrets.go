package dialects

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// sensitiveName covers the names whose values Flink itself hides, and a few more.
var sensitiveName = regexp.MustCompile(
	`(?i)passw|secret|token|credential|(api|access|account|service|private)[-_.]?key|auth-params|basic-auth|jaas\.config|http-headers`)

// quoted finds the parts of a longer value, such as the password in a JAAS entry.
var quoted = regexp.MustCompile(`"([^"]+)"|'([^']+)'`)

// Secrets returns the values that are secret by their names: those of settings, variables and flags.
func Secrets(settings Settings, env []corev1.EnvVar, args []string) []string {
	var secrets []string
	consider := func(name, value string) {
		// Hiding every "true" and "1" would make messages unreadable.
		const shortest = 4
		if len(value) < shortest || value == "true" || value == "false" || !sensitiveName.MatchString(name) {
			return
		}
		secrets = append(secrets, value)
		for _, match := range quoted.FindAllStringSubmatch(value, -1) {
			if inner := match[1] + match[2]; len(inner) >= shortest {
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
	}
	return secrets
}
