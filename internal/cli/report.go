package cli

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
)

func reportCommand() *cobra.Command {
	var source historyFlags
	var file string
	var lines int64
	cmd := &cobra.Command{
		Use:   "report [KIND/]NAME",
		Short: "Pack a resource's status, events, history and logs into an archive, with secrets redacted",
		Long: `Pack a resource's status, events, history and logs into an archive, with secrets redacted.

A secret is recognised by the name of its setting, variable or argument, or as a value of the pods' Secrets. Any other is not redacted, so read the archive before you share it.
The file missing.txt lists whatever could not be collected.`,
		Example: "  sluice report orders -n shop --to orders.tar.gz",
		PreRunE: func(*cobra.Command, []string) error {
			if lines < 1 {
				return errors.New("--tail must be at least 1")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			a, r, err := source.name.find(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			folder := fmt.Sprintf("%.100s-%s", r.Name, time.Now().UTC().Format("20060102-150405"))
			if file == "" {
				file = folder + ".tar.gz"
			}
			d := &reportBuilder{clusterClient: a, history: &source, lines: lines, files: map[string]string{}}
			if err := d.gather(cmd.Context(), r); err != nil {
				return err
			}
			if err := saveArchive(file, folder, d.files); err != nil {
				return err
			}
			for _, gap := range d.missing {
				cmd.PrintErrln("warning: the report lacks", sanitize(gap))
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), file)
			return err
		},
	}
	source.name.registerNamed(cmd)
	cmd.Flags().StringVar(&file, "to", "", "`file` to write, which must not exist; by default NAME-TIME.tar.gz")
	cmd.Flags().Int64Var(&lines, "tail", 5000, "`number` of lines to take from the end of each log")
	source.registerSource(cmd.Flags())
	return cmd
}

func saveArchive(path, folder string, files map[string]string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists: name another file with --to", path)
	}
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(file)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err = archive.WriteHeader(&tar.Header{Name: folder + "/" + name, Mode: 0o600, Size: int64(len(files[name])), ModTime: time.Now()}); err == nil {
			_, err = io.WriteString(archive, files[name])
		}
		if err != nil {
			break
		}
	}
	if err = errors.Join(err, archive.Close(), zipped.Close(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
