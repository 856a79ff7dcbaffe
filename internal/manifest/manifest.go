// Package manifest reads Kubernetes objects from files as people save them.
package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

const (
	// MaxFileBytes is the size of the largest file that is read.
	MaxFileBytes = 16 << 20
	// MaxObjectBytes is the size of the largest resource. Kubernetes itself stores none over 1.5 MiB.
	MaxObjectBytes = 1 << 20
)

// Object is one object in a file, or a document that could not be read.
type Object struct {
	// Document counts the file's documents from 1.
	Document int
	Err      error

	metav1.TypeMeta
	Metadata, Spec json.RawMessage
}

// Read returns the objects in YAML or JSON text, in UTF-8 or, with a byte order mark, UTF-16.
// Empty documents are skipped and lists are opened. A bad document does not hide the others.
func Read(file io.Reader) ([]Object, error) {
	text, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxFileBytes {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", MaxFileBytes>>20)
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, err
	}
	// Files that were joined have their marks in the middle, and some editors end lines with a bare CR.
	text = []byte(strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n").Replace(string(text)))

	var objects []Object
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return append(objects, Object{Document: number, Err: err}), nil
		}
		values, err := toJSON(document)
		if err != nil {
			objects = append(objects, Object{Document: number, Err: err})
		}
		for _, value := range values {
			objects = append(objects, open(number, value)...)
		}
	}
}

// toJSON takes one YAML document, or any number of JSON values in a row.
func toJSON(document []byte) ([]json.RawMessage, error) {
	var values []json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(document)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			break
		}
		values = append(values, value)
	}
	// Like kubectl's strict validation, this refuses a key that stands twice: one of its values would be lost.
	value, err := yaml.YAMLToJSON(document)
	if err == nil && !bytes.Contains(document, []byte("<<")) {
		_, err = yaml.YAMLToJSONStrict(document)
	}
	if err != nil {
		return nil, errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	return []json.RawMessage{value}, nil
}

func open(document int, value json.RawMessage) []Object {
	var parts struct {
		metav1.TypeMeta
		Metadata, Spec, Items json.RawMessage
	}
	switch err := json.Unmarshal(value, &parts); {
	case string(value) == "null":
		return nil
	case err != nil || parts.Kind == "":
		return []Object{{Document: document, Err: errors.New("is not a Kubernetes object, as it has no apiVersion and kind")}}
	}

	var items []json.RawMessage
	if !strings.HasSuffix(parts.Kind, "List") || json.Unmarshal(parts.Items, &items) != nil {
		return []Object{{Document: document, TypeMeta: parts.TypeMeta, Metadata: parts.Metadata, Spec: parts.Spec}}
	}
	var objects []Object
	for _, item := range items {
		objects = append(objects, open(document, item)...)
	}
	return objects
}
