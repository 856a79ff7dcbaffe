// Package manifest reads Kubernetes objects from files as people save them.
package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

const (
	// maxFileBytes is the size of the largest file that is read.
	maxFileBytes = 16 << 20
	// maxObjectBytes is the size of the largest resource. Kubernetes itself stores none over 1.5 MiB.
	maxObjectBytes = 1 << 20
	// maxListDepth bounds lists in lists, each of which is read once more.
	maxListDepth = 4
)

// Object is one object in a file, or a document that could not be read.
type Object struct {
	// Document counts the file's documents from 1.
	Document int
	Err      error
	// Warnings are about the document's text. Only its first object has them.
	Warnings []string

	metav1.TypeMeta
	Metadata, Spec json.RawMessage
	// unknownFields are the top-level fields that no custom resource has.
	unknownFields map[string]json.RawMessage
}

// ConfigMap returns the object if it is one, which may hold a job's script.
func (o Object) ConfigMap() (config corev1.ConfigMap, isOne bool) {
	isOne = o.APIVersion == "v1" && o.Kind == "ConfigMap" && json.Unmarshal(o.Metadata, &config.ObjectMeta) == nil && json.Unmarshal(o.unknownFields["data"], &config.Data) == nil
	return config, isOne
}

// Read returns the objects in YAML or JSON text, in UTF-8 or, with a byte order mark, UTF-16.
// Empty documents are skipped and lists are flattened. A bad document does not hide the others.
func Read(file io.Reader) ([]Object, error) {
	raw, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > maxFileBytes {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", maxFileBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), raw)
	if err != nil {
		return nil, fmt.Errorf("line %d is not valid UTF-8: save the file as UTF-8", bytes.Count(text, []byte("\n"))+1)
	}

	var objects []Object
	// With a smaller buffer, the YAML reader drops an unterminated last line that fills the buffer exactly.
	documents := utilyaml.NewYAMLReader(bufio.NewReaderSize(bytes.NewReader(text), len(text)+1))
	for number, linesBefore := 1, 0; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return append(objects, Object{Document: number, Err: fmt.Errorf("%.200w", err)}), nil
		}
		for _, object := range readDocument(document, linesBefore) {
			object.Document = number
			objects = append(objects, object)
		}
		linesBefore += bytes.Count(document, []byte("\n")) + 1 // The reader drops the separator's line.
	}
}

func readDocument(document []byte, linesBefore int) []Object {
	values, warnings, err := toJSON(document, linesBefore)
	if err != nil {
		return []Object{{Err: err}}
	}
	var objects []Object
	for _, value := range values {
		objects = append(objects, flatten(value, metav1.TypeMeta{}, 0)...)
	}
	if len(objects) > 0 {
		objects[0].Warnings = warnings
	}
	return objects
}

// flatten returns an object, or the items of a list. An item without a type gets the one that its list implies.
func flatten(value json.RawMessage, object metav1.TypeMeta, depth int) []Object {
	if string(value) == "null" {
		return nil
	}
	// Unlike a struct, a map tells "spec" from "Spec", as Kubernetes does.
	var fields map[string]json.RawMessage
	// What is missing, or of the wrong type, leaves the kind empty.
	_ = json.Unmarshal(value, &fields)
	_ = json.Unmarshal(fields["apiVersion"], &object.APIVersion)
	_ = json.Unmarshal(fields["kind"], &object.Kind)
	if object.Kind == "" {
		return []Object{{Err: errors.New("is not a Kubernetes object, as it has no apiVersion and kind")}}
	}

	var items []json.RawMessage
	itemKind, isList := strings.CutSuffix(object.Kind, "List")
	if !isList || json.Unmarshal(fields["items"], &items) != nil {
		unknownFields := maps.Clone(fields)
		maps.DeleteFunc(unknownFields, func(field string, _ json.RawMessage) bool {
			return slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, field)
		})
		return []Object{{TypeMeta: object, Metadata: fields["metadata"], Spec: fields["spec"], unknownFields: unknownFields}}
	}
	if depth == maxListDepth {
		return []Object{{Err: fmt.Errorf("has lists nested more than %d deep", maxListDepth)}}
	}
	var objects []Object
	for _, item := range items {
		objects = append(objects, flatten(item, metav1.TypeMeta{APIVersion: object.APIVersion, Kind: itemKind}, depth+1)...)
	}
	return objects
}
