package children

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// endpoints says where users reach the route that has no colour.
func (s *Set) endpoints() (service, ingress model.Endpoint) {
	for _, route := range labelled(s.services, render.RoleRoute, render.ColourLabel, "") {
		var addresses []string
		for _, balancer := range route.Status.LoadBalancer.Ingress {
			addresses = append(addresses, cmp.Or(balancer.IP, balancer.Hostname))
		}
		service = model.Endpoint{Exists: true, Addresses: strings.Join(addresses, ",")}
		for _, port := range route.Spec.Ports {
			if strconv.Itoa(int(port.Port)) == route.Annotations[render.RESTPortAnnotation] {
				service.NodePort = port.NodePort
			}
		}
	}
	for _, route := range labelled(s.ingresses, render.RoleRoute, render.ColourLabel, "") {
		var addresses []string
		for _, balancer := range route.Status.LoadBalancer.Ingress {
			addresses = append(addresses, cmp.Or(balancer.IP, balancer.Hostname))
		}
		ingress = model.Endpoint{Exists: true, Addresses: strings.Join(addresses, ",")}
	}
	return service, ingress
}
