package artifact

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"testing"
)

func TestEmptyJar(t *testing.T) {
	jar, err := io.ReadAll(EmptyJar())
	wantError(t, err, nil)
	archive, err := zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
	wantError(t, err, nil)
	manifest, err := fs.ReadFile(archive, "META-INF/MANIFEST.MF")
	if err != nil || len(archive.File) != 1 || !bytes.HasPrefix(manifest, []byte("Manifest-Version: 1.0\r\n")) {
		t.Errorf("got %d files, with the manifest %q, %v", len(archive.File), manifest, err)
	}
}
