package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/bus"
	"github.com/sluice-operator/sluice/internal/history"
	"github.com/sluice-operator/sluice/internal/locate"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/operator"
)

// historyFlags select a resource's history, or an exported file.
type historyFlags struct {
	name            nameFlags
	file, since     string
	follow          bool
	sluiceNamespace string
	nats            operator.NATSConfig
	instance        string
}

func (f *historyFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	f.name.register(flags)
	flags.StringVarP(&f.file, "filename", "f", "", "`file` that history -o json wrote, or - for standard input; no cluster is needed then")
	flags.StringVar(&f.since, "since", "", "`start`, as a duration such as 2h or a time such as 2026-01-31T22:00:00Z; by default the whole history")
	f.registerSource(flags)
}

func (f *historyFlags) registerSluiceNamespace(flags *pflag.FlagSet) {
	flags.StringVar(&f.sluiceNamespace, "sluice-namespace", "", "`namespace` of Sluice's pods; by default any")
}

func (f *historyFlags) registerSource(flags *pflag.FlagSet) {
	f.registerSluiceNamespace(flags)
	registerNATS(flags, &f.nats, "to read the history from, instead of a running Sluice")
	flags.StringVar(&f.instance, "instance", "sluice", "`name` of the Sluice instance on that NATS server")
}

func historyCommand() *cobra.Command {
	var f historyFlags
	var output format
	cmd := &cobra.Command{
		Use:   "history ([KIND/]NAME | -f FILE)",
		Short: "Show what Sluice saw and decided about a resource, and why",
		Long: `Show what Sluice saw and decided about a resource, and why. The resource may have been deleted since.

The command asks a Sluice process that you run on this machine, or else one of Sluice's pods, which needs the RBAC permission for pods/portforward.
With -o json, each line is one CloudEvent.`,
		Example: `  sluice history orders -n shop --since 2h
  sluice history orders -n shop -o json > incident.json`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: f.name.completeName,
		RunE: func(cmd *cobra.Command, args []string) error {
			timeline := &timeline{out: cmd.OutOrStdout()}
			return f.each(cmd, args, func(entry history.Entry) error {
				if output == "" {
					return timeline.add(entry)
				}
				return showEvent(cmd.OutOrStdout(), output, entry.Event)
			})
		},
	}
	f.register(cmd.Flags())
	f.name.completeFlags(cmd)
	cmd.Flags().BoolVar(&f.follow, "follow", false, "keep showing decisions as they are made")
	output.register(cmd)
	return cmd
}

// each visits the entries in order. It fails if there is none.
func (f *historyFlags) each(cmd *cobra.Command, args []string, visit func(history.Entry) error) error {
	since, err := parseSince(f.since, time.Now())
	switch {
	case err != nil:
		return err
	case (f.file == "") == (len(args) == 0):
		return errors.New("name either a resource, or a file with -f")
	case f.file != "":
		if err := eachInFile(cmd, f.file, since, visit); err != nil {
			return fmt.Errorf("%s: %w", f.file, err)
		}
		return nil
	}

	query := history.Query{Since: since, Follow: f.follow}
	if query.Resource, err = f.name.resolve(args[0]); err != nil {
		return err
	}
	source, disconnect, err := f.source()
	if err != nil {
		return err
	}
	defer disconnect()
	count, err := visitAll(source.Entries(cmd.Context(), query), time.Time{}, visit)
	if err == nil && count == 0 {
		err = fmt.Errorf("the history has nothing on %s in the namespace %s%s", args[0], query.Resource.Namespace, sinceWords(since))
	}
	return err
}

// read returns as much of a resource's history as arrives before the timeout.
func (f *historyFlags) read(ctx context.Context, ref model.Ref) (entries []history.Entry, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	source, disconnect, err := f.source()
	if err != nil {
		return nil, err
	}
	defer disconnect()
	_, err = visitAll(source.Entries(ctx, history.Query{Resource: events.Ref(ref)}), time.Time{}, func(entry history.Entry) error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

func eachInFile(cmd *cobra.Command, path string, since time.Time, visit func(history.Entry) error) error {
	file, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer file.Close()
	count, err := visitAll(history.Read(file), since, visit)
	if err == nil && count == 0 {
		err = errors.New("the file holds no events" + sinceWords(since))
	}
	return err
}

func visitAll(entries history.Entries, since time.Time, visit func(history.Entry) error) (count int, err error) {
	for entry, err := range entries {
		if err == nil && !entry.Time.Before(since) {
			count, err = count+1, visit(entry)
		}
		if err != nil {
			return count, err
		}
	}
	return count, nil
}

// search finds a running Sluice.
func (f *historyFlags) search() (locate.Search, error) {
	target, err := f.name.cluster.load()
	if err != nil {
		return locate.Search{}, err
	}
	// A port-forward logs what the search reports anyway.
	klog.SetLogger(logr.Discard())
	return locate.Search{Kubernetes: target.config, AddressDir: target.addressDir(), Namespace: f.sluiceNamespace}, nil
}

func (f *historyFlags) source() (source history.Source, disconnect func(), err error) {
	if f.nats.URL == "" {
		search, err := f.search()
		return search, func() {}, err
	}
	if err := checkInstance(f.instance); err != nil {
		return nil, nil, err
	}
	connection, err := f.nats.Connect()
	if err != nil {
		return nil, nil, err
	}
	js, err := jetstream.New(connection)
	return history.Store{Streams: bus.Streams{JetStream: js, Instance: f.instance}}, connection.Close, err
}

func parseSince(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago > 0 {
		return now.Add(-ago), nil
	}
	// Without a zone it is local, as the timeline's are.
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("--since is %q, and must be a duration such as 2h or a time such as 2026-01-31T22:00:00Z", text)
}

func sinceWords(since time.Time) string {
	if since.IsZero() {
		return ""
	}
	return " since " + since.Format(time.RFC3339)
}
