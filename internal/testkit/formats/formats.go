// Package formats records and reads the samples of stored data in testdata/formats.
//
// A sample is what one version of Freshet stored in the middle of a stream, and the rows that must
// follow when any later version goes on from it. testdata/formats/README.md says how to use them.
package formats

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Root is the folder of all samples, as a path from the root of the module.
const Root = "testdata/formats"

// The files of a sample.
const (
	beforeName = "before.sql"
	storedName = "stored.zip"
	afterName  = "after.sql"
)

// sumsName is the file that marks a format as released. It has the checksums of what may never change.
const sumsName = "RELEASED"

// ServerFolder holds, among the samples of a format, those that need more than one engine in memory:
// shards, a cluster, connectors or snapshot files.
const ServerFolder = "server"

// Sample is the folder of one sample.
type Sample string

// Find returns the samples whose folders match a pattern of filepath.Glob.
func Find(pattern string) ([]Sample, error) {
	archives, err := filepath.Glob(filepath.Join(pattern, storedName))
	if len(archives) == 0 {
		return nil, errors.Join(fmt.Errorf("there are no samples in %s", pattern), err)
	}
	var samples []Sample
	for _, archive := range archives {
		samples = append(samples, Sample(filepath.Dir(archive)))
	}
	return samples, nil
}

// Before is the path of the statements that led to the stored files.
func (s Sample) Before() string { return filepath.Join(string(s), beforeName) }

// After is the path of the case file that goes on from the stored files.
func (s Sample) After() string { return filepath.Join(string(s), afterName) }

// AfterCheckpoint returns the case that goes on from the checkpoint. That is After, unless the
// checkpoint holds a result that has since been corrected, which a replay does not give again.
func (s Sample) AfterCheckpoint() string {
	path := filepath.Join(string(s), "after-checkpoint.sql")
	if _, err := os.Stat(path); err != nil {
		return s.After()
	}
	return path
}

func (s Sample) stored() string { return filepath.Join(string(s), storedName) }

func (s Sample) isServer() bool { return filepath.Base(filepath.Dir(string(s))) == ServerFolder }

// Unpack copies the stored files into a directory.
func (s Sample) Unpack(dir string) error {
	archive, err := zip.OpenReader(s.stored())
	if err != nil {
		return err
	}
	defer archive.Close()
	return os.CopyFS(dir, archive)
}

// Pack makes the sample's folder, with the statements that have run and the directory that they left.
func (s Sample) Pack(before, dir string) error {
	if err := s.checkUnreleased(); err != nil {
		return err
	}
	if err := os.MkdirAll(string(s), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(s.Before(), []byte(before), 0o666); err != nil {
		return err
	}
	file, err := os.Create(s.stored())
	if err != nil {
		return err
	}
	defer file.Close()
	archive := zip.NewWriter(file)
	if err := archive.AddFS(os.DirFS(dir)); err != nil {
		return err
	}
	return archive.Close()
}

func (s Sample) checkUnreleased() error {
	format := filepath.Dir(string(s))
	if s.isServer() {
		format = filepath.Dir(format)
	}
	if _, err := os.Stat(filepath.Join(format, sumsName)); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("format %s is released, so its samples are never recorded again", filepath.Base(format))
	}
	return nil
}
