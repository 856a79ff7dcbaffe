package flinkclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"sync/atomic"
)

// Jar is a file that was uploaded to one JobManager. Standbys do not share it.
type Jar struct {
	// ID is what Program.Jar takes. Name is what it was uploaded as, which other
	// jars may have been too.
	ID, Name string
}

type jarsReply struct {
	Files []struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	} `json:"files"`
}

func (r jarsReply) fromFlink() bool { return r.Files != nil }

// Jars lists the uploaded jars.
func (c *Client) Jars(ctx context.Context) ([]Jar, error) {
	reply, err := get[jarsReply](ctx, c, "/jars")
	if err != nil {
		return nil, err
	}
	var all []Jar
	for _, file := range reply.Files {
		all = append(all, Jar(file))
	}
	return all, nil
}

type uploadReply struct {
	Path string `json:"filename"`
}

func (r uploadReply) id() string { return r.Path[strings.LastIndexAny(r.Path, `/\`)+1:] }

func (r uploadReply) fromFlink() bool { return r.id() != "" }

// UploadJar streams content to the JobManager, and returns the new jar's ID.
// The name has to end in ".jar". Each call makes another jar. If content cannot
// be read, the error wraps the reader's as well as ErrUnavailable.
func (c *Client) UploadJar(ctx context.Context, name string, content io.Reader) (id string, err error) {
	source := &watchedReader{Reader: content}
	reply, err := call[uploadReply](ctx, c, http.MethodPost, "/jars/upload", fileForm(name, source))
	if unread := source.failure.Load(); err != nil && unread != nil {
		return "", fmt.Errorf("%w: reading the jar: %w", ErrUnavailable, *unread)
	}
	return reply.id(), err
}

// fileForm frames content as a form with one file.
func fileForm(name string, content io.Reader) *payload {
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	_, _ = form.CreateFormFile("jarfile", name) // writing to a Buffer cannot fail
	opening := frame.Len()
	_ = form.Close()
	return &payload{
		contentType: form.FormDataContentType(),
		content:     io.MultiReader(bytes.NewReader(frame.Next(opening)), content, &frame),
	}
}

// watchedReader keeps its reader's error, which a transport may replace with
// one of its own, and may meet on a goroutine that outlives the call.
type watchedReader struct {
	io.Reader
	failure atomic.Pointer[error]
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF {
		r.failure.Store(new(err))
	}
	return n, err
}

// DeleteJar removes an uploaded jar, which the jobs started from it do not
// need. A jar that is already gone is a success.
func (c *Client) DeleteJar(ctx context.Context, id string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, "/jars/"+segment(id), nil)
	if reply, ok := errors.AsType[*Error](err); ok && errors.Is(err, ErrRefused) && strings.Contains(reply.Cause, " does not exist in ") {
		return nil
	}
	return err
}
