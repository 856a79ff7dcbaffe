package flinkclient_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/sluice-operator/sluice/flinkclient"
)

// gate is an empty reader that holds back what follows it until it is closed.
type gate chan struct{}

func (g gate) Read([]byte) (int, error) {
	<-g
	return 0, io.EOF
}

func TestUploadJarStreams(t *testing.T) {
	const name = `a "b".jar`
	half, begun := strings.Repeat("PK\r\n--", 1<<16), make(gate)
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		close(begun)
		file, header, err := r.FormFile("jarfile")
		if err != nil {
			t.Error(err)
			return
		}
		content, _ := io.ReadAll(file) // a short read shows in the comparison
		if r.RequestURI != "/jars/upload" || !slices.Contains(r.TransferEncoding, "chunked") || header.Filename != name || string(content) != half+half {
			t.Errorf("%s got %d bytes as %q, encoded as %v", r.RequestURI, len(content), header.Filename, r.TransferEncoding)
		}
		_, _ = io.WriteString(w, `{"filename":"/tmp/flink-web-upload/1_a.jar","status":"success"}`)
	})
	id, err := flinkclient.New(url, nil).UploadJar(t.Context(), name, io.MultiReader(strings.NewReader(half), begun, strings.NewReader(half)))
	if id != "1_a.jar" || err != nil {
		t.Errorf("got %q, %v", id, err)
	}
}

func TestUploadJarReportsItsReader(t *testing.T) {
	broken := errors.New("the download broke off")
	for _, size := range []int{0, 1 << 20} {
		client, _ := serve(t, 400, handled("the form has no end"))
		_, err := client.UploadJar(t.Context(), "a.jar", io.MultiReader(strings.NewReader(strings.Repeat("x", size)), iotest.ErrReader(broken)))
		wantKind(t, err, flinkclient.ErrUnavailable)
		if !errors.Is(err, broken) {
			t.Errorf("after %d bytes: got %v, want the reader's error", size, err)
		}
	}
}

func TestDeleteJarReportsOtherFailures(t *testing.T) {
	client, _ := serve(t, 500, handled("Failed to delete jar a.jar.", "java.nio.file.AccessDeniedException: a.jar"))
	wantKind(t, client.DeleteJar(t.Context(), "a.jar"), flinkclient.ErrUnavailable)
}
