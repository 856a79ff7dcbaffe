package main

import (
	"context"
	"fmt"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/testing/lab/servers"
)

func (s *site) startLyft(ctx context.Context) error {
	ports, err := servers.FreePorts(1)
	if err != nil {
		return err
	}
	config := fmt.Sprintf("operator:\n  limitNamespace: %s\n  profilerPort: %d\n", s.Namespace, ports[0])
	if s.row.way == lyftTuned {
		config += "  resyncPeriod: 1s\n"
	}
	if err := os.WriteFile(s.Path("lyft.yaml"), []byte(config), 0o600); err != nil {
		return err
	}
	s.Operator, err = s.Spawn(ctx, "lyft", []string{"KUBECONFIG=" + s.Node.Kubeconfig()}, s.lyft, "--config", s.Path("lyft.yaml"))
	return err
}

// startSpotify puts that operator's CRD in the place of Sluice's for as long as it runs. Its webhook is off.
func (s *site) startSpotify(ctx context.Context) error {
	text, err := os.ReadFile(s.spotifyCRD)
	if err != nil {
		return err
	}
	var crd unstructured.Unstructured
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return fmt.Errorf("reading %s: %w", s.spotifyCRD, err)
	}
	s.CleanUps = append(s.CleanUps, s.Install)
	definitions := s.Resources.Resource(crd.GroupVersionKind().GroupVersion().WithResource("customresourcedefinitions"))
	if _, err := definitions.Apply(ctx, crd.GetName(), &crd, metav1.ApplyOptions{FieldManager: "bench", Force: true}); err != nil {
		return err
	}
	env := []string{"KUBECONFIG=" + s.Node.Kubeconfig(), "FLINK_OPERATOR_ENABLE_WEBHOOKS=false"}
	s.Operator, err = s.Spawn(ctx, "spotify", env, s.spotify, "--watch-namespace", s.Namespace, "--metrics-addr=0")
	return err
}
