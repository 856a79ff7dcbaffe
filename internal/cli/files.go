package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/manifest"
)

// fileFlags name the manifests for a command that needs no cluster.
type fileFlags struct {
	paths     []string
	namespace string
	strict    bool
	dialect   dialectFlags
}

func (f *fileFlags) register(cmd *cobra.Command) {
	registerFiles(cmd, &f.paths)
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "`namespace` of the manifests that name none")
	f.dialect.register(cmd.Flags())
}

func registerFiles(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVarP(paths, "filename", "f", nil, "`file` or folder of manifests, or - for standard input; can be repeated")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("put -f before each file, as in -f %s", args[0])
		}
		return nil
	}
}

// checker reads manifests, and prints each problem and warning as it finds it.
type checker struct {
	cmd *cobra.Command
	manifest.Rules
	// strict counts warnings as problems.
	strict bool

	valid            []located
	configMaps       []corev1.ConfigMap
	problems, others int
}

type located struct {
	*manifest.Checked
	// place is the file and the resource.
	place string
}

// check returns the valid resources, and an error if there is anything else wrong than a warning.
func (f *fileFlags) check(cmd *cobra.Command) ([]located, error) {
	set, err := f.dialect.dialects()
	if err != nil {
		return nil, err
	}
	defaults, err := f.dialect.defaults.read()
	if err != nil {
		return nil, err
	}
	c := &checker{cmd: cmd, strict: f.strict, Rules: manifest.Rules{Dialects: set, Namespace: f.namespace}}
	if defaults != nil {
		c.Defaults = func(r *kube.Resource) flinkconf.Defaults { return defaults().In(r.Namespace) }
	}
	return c.checkPaths(f.paths)
}

func (c *checker) checkPaths(paths []string) ([]located, error) {
	if len(paths) == 0 {
		return nil, errors.New("name a file with -f FILE, or standard input with -f -")
	}
	for _, path := range paths {
		c.checkPath(path)
	}
	c.checkScripts()
	switch {
	case c.problems == 1:
		return c.valid, errors.New("1 problem")
	case c.problems > 1:
		return c.valid, fmt.Errorf("%d problems", c.problems)
	case len(c.valid)+c.others == 0:
		return nil, errors.New("the input holds no objects")
	case len(c.valid) == 0:
		c.print("the input holds only kinds that Sluice does not operate")
	}
	return c.valid, nil
}

func (c *checker) checkPath(path string) {
	if entries, notFolder := os.ReadDir(path); notFolder == nil && path != "-" {
		for _, entry := range entries {
			if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name()))) {
				c.checkPath(filepath.Join(path, entry.Name()))
			}
		}
		return
	}
	file, err := openInput(c.cmd, path)
	if err != nil {
		c.refuse(path, err)
		return
	}
	defer file.Close()
	if path == "-" {
		path = "standard input"
	}
	c.checkFile(path, file)
}

func (c *checker) checkFile(name string, file io.Reader) {
	objects, err := manifest.Read(file)
	if err != nil {
		c.refuse(name, err)
	}
	for _, object := range objects {
		place := fmt.Sprintf("%s: document %d", name, object.Document)
		for _, warning := range object.Warnings {
			c.warn(place, warning)
		}
		if object.Err != nil {
			c.refuse(place, object.Err)
			continue
		}
		checked := object.Check(c.Rules)
		if checked == nil {
			if config, isOne := object.ConfigMap(); isOne {
				c.configMaps = append(c.configMaps, config)
			}
			c.others++
			continue
		}
		if r := checked.Resource; r.Name != "" {
			place = fmt.Sprintf("%s: %s %.300s", name, r.Kind, strings.TrimPrefix(r.Namespace+"/"+r.Name, "/"))
		}
		for _, warning := range checked.Warnings {
			c.warn(place, warning.String())
		}
		for _, problem := range checked.Problems {
			c.refuse(place, errors.New(problem.String()))
		}
		if len(checked.Problems) == 0 && (!c.strict || len(checked.Warnings)+len(object.Warnings) == 0) {
			c.valid = append(c.valid, located{checked, place})
		}
	}
}

func (c *checker) warn(place, warning string) {
	if c.strict {
		c.problems++
	}
	c.print(place + ": warning: " + warning)
}

func (c *checker) refuse(place string, cause error) {
	c.problems++
	c.print(place + ": " + cause.Error())
}

func (c *checker) print(line string) { c.cmd.PrintErrln(sanitize(line)) }

// openInput takes - for standard input. Its error leaves the path to the caller.
func openInput(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	file, err := os.Open(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathError.Err
	}
	return file, err
}
