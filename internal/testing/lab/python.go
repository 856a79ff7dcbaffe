package lab

import (
	"context"
	"os"
	"path/filepath"
)

// PythonImage is the name of the image that has Python and PyFlink beside Flink, as Flink's manual has its users build it.
func PythonImage(flinkVersion string) string { return "pyflink:" + flinkVersion }

// LoadPythonImage gives the node that image.
func (l *Lab) LoadPythonImage(ctx context.Context, n *Node, flinkVersion string) error {
	prefix, err := l.PyFlink(ctx, flinkVersion)
	if err != nil {
		return err
	}
	python, err := l.layer(ctx, "python-layer-"+flinkVersion, "python.sh", prefix)
	if err != nil {
		return err
	}
	archive, err := l.flinkArchive(ctx, flinkVersion, PythonImage(flinkVersion), python)
	if err != nil {
		return err
	}
	return l.load(ctx, n, archive)
}

// PyFlink returns the prefix of a Python that has Flink's package, installing it if needed. It needs no root.
func (l *Lab) PyFlink(ctx context.Context, flinkVersion string) (string, error) {
	// PyFlink imports pkg_resources, which later releases of setuptools lack.
	python, packages := "python=3.11", []string{"apache-flink==" + flinkVersion, "setuptools<80"}
	dir, err := l.ensure(ctx, "pyflink-"+flinkVersion, append(packages, python), func(dir string) error {
		prefix := filepath.Join(dir, "env")
		if err := condaCreate(ctx, prefix, python, "pip"); err != nil {
			return err
		}
		install := []string{"-m", "pip", "install", "--quiet", "--no-cache-dir", "--prefer-binary"}
		if err := run(ctx, filepath.Join(prefix, "bin", "python"), append(install, packages...)...); err != nil {
			return err
		}
		// It uses the jars of $FLINK_HOME.
		return os.RemoveAll(filepath.Join(prefix, "lib", "python3.11", "site-packages", "pyflink", "lib"))
	})
	return filepath.Join(dir, "env"), err
}
