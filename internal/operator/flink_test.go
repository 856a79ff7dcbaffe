package operator

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

func TestProxiedAddressesThePodBelowTheServersOwnPath(t *testing.T) {
	asked := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path + " " + r.Header.Get("Authorization")
		_, _ = fmt.Fprint(w, `{"jobs": []}`)
	}))
	defer server.Close()
	access, err := Proxied(&rest.Config{Host: server.URL + "/clusters/one", BearerToken: "token"})
	if err != nil {
		t.Fatal(err)
	}
	for target, pod := range map[string]*corev1.Pod{
		"jm:8081":       {ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "jm"}},
		"https:jm:8081": securePod(),
	} {
		if _, err := access(pod, 8081).Jobs(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got, want := <-asked, "/clusters/one/api/v1/namespaces/team/pods/"+target+"/proxy/jobs/overview Bearer token"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
