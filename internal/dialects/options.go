package dialects

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/model"
)

// hostPlaceholder stands for the name of the stable Service in an ingress host.
const hostPlaceholder = "{{$jobCluster}}"

// Options are the operator's settings that shape every application.
type Options struct {
	// IngressHostFormat is a host name with {{$jobCluster}} in it. Empty means no Ingress.
	IngressHostFormat string
	// ContainerNameFormat has a %s for the container's plain name.
	ContainerNameFormat string
	SchedulerName       string
	Timing              model.Timing
	// Jars says where a session job's jar, and the jars of a script, may come from.
	Jars artifact.Policy
}

// IngressHost returns the ingress host for a Service, or "".
func (o Options) IngressHost(service string) string {
	return strings.ReplaceAll(o.IngressHostFormat, hostPlaceholder, service)
}

// ContainerName returns the name to give a container.
func (o Options) ContainerName(plain string) string {
	if o.ContainerNameFormat == "" {
		return plain
	}
	return strings.Replace(o.ContainerNameFormat, "%s", plain, 1)
}

// Validate refuses formats that would make every application's children invalid.
func (o Options) Validate() error {
	var errs []error
	if host := o.IngressHost("name"); host != "" && (host == o.IngressHostFormat || len(validation.IsDNS1123Subdomain(host)) > 0) {
		errs = append(errs, fmt.Errorf("the ingress URL format %q is not a host name with %s in it", o.IngressHostFormat, hostPlaceholder))
	}
	if len(validation.IsDNS1123Label(o.ContainerName("taskmanager"))) > 0 {
		errs = append(errs, fmt.Errorf("the container name format %q does not give a name of lower-case letters, digits and '-'", o.ContainerNameFormat))
	}
	if o.SchedulerName != "" && len(validation.IsDNS1123Subdomain(o.SchedulerName)) > 0 {
		errs = append(errs, fmt.Errorf("%q is not a scheduler's name", o.SchedulerName))
	}
	return errors.Join(errs...)
}
