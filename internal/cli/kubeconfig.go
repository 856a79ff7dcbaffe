package cli

import (
	"errors"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	// As in kubectl, a kubeconfig may name an OIDC provider.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"
)

// clusterFlags choose a cluster as kubectl does.
type clusterFlags struct {
	kubeconfig, context string
}

func (f *clusterFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file`; by default $KUBECONFIG, ~/.kube/config, or the pod's service account")
	flags.StringVar(&f.context, "context", "", "`name` of the kubeconfig context to use")
}

// target is the chosen cluster.
type target struct {
	config    *rest.Config
	namespace string
	// inside reports that the process runs in a pod of that cluster.
	inside bool
}

func (f *clusterFlags) load() (target, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})

	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return target{}, errors.New("no cluster is configured: set KUBECONFIG, or pass --kubeconfig")
	}
	if err != nil {
		return target{}, err
	}
	namespace, _, err := loader.Namespace()
	own, outside := rest.InClusterConfig()
	return target{config: config, namespace: namespace, inside: outside == nil && own.Host == config.Host}, err
}
