package cli

import (
	"github.com/spf13/pflag"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/flinkapplication"
	"github.com/sluice-operator/sluice/internal/model"
)

// dialectFlags are the settings that shape every application's children.
type dialectFlags struct{ dialects.Options }

func (f *dialectFlags) register(flags *pflag.FlagSet) {
	f.Timing = model.DefaultTiming()
	flags.StringVar(&f.IngressHostFormat, "ingress-url-format", "",
		"`host` of each application's Ingress, in which {{$jobCluster}} stands for its Service; empty makes no Ingress")
	flags.StringVar(&f.ContainerNameFormat, "container-name-format", "",
		"`pattern` for the names of containers, with %s for the plain name; a change redeploys every application")
	flags.StringVar(&f.SchedulerName, "scheduler-name", "", "`name` of the scheduler for all pods; a change redeploys every application")
}

func (f *dialectFlags) dialects() (dialects.Set, error) {
	return dialects.Set{flinkapplication.Dialect{Options: f.Options}}, f.Validate()
}
