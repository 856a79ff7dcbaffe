package artifact

import (
	"archive/zip"
	"bytes"
	"io"
)

// EmptyJar returns a jar with nothing but a manifest. Flink runs no program
// without a jar, even one whose classes are all on its own class path.
func EmptyJar() io.Reader {
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	// Writing to a Buffer cannot fail.
	manifest, _ := archive.Create("META-INF/MANIFEST.MF")
	_, _ = io.WriteString(manifest, "Manifest-Version: 1.0\r\n\r\n")
	_ = archive.Close()
	return &jar
}
