package flinkcluster

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// A job's arguments are those of a container, in which Kubernetes reads $$ as $, and fills in $(NAME).
var expansion = regexp.MustCompile(`\$\$|\$\(([^)]+)\)`)

// unescaped returns what main() gets, if no argument refers to a variable.
func unescaped(written []string) (args []string) {
	for _, arg := range written {
		args = append(args, strings.ReplaceAll(arg, "$$", "$"))
	}
	return args
}

// refuseVariablesInArgs is for a job that is submitted over REST.
func (c *cluster) refuseVariablesInArgs() {
	for i, arg := range c.Job.Args {
		for _, match := range expansion.FindAllStringSubmatch(arg, -1) {
			if name := match[1]; name != "" && (len(c.EnvFrom) > 0 || slices.ContainsFunc(c.EnvVars, func(v corev1.EnvVar) bool { return v.Name == name })) {
				c.f.RefuseOverlap(fmt.Sprintf("spec.job.args[%d]", i), "as only Kubernetes can fill in a variable; have main() read it from the environment")
			}
		}
	}
}
