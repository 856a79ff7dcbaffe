//go:build unix

package operator

import "golang.org/x/sys/unix"

// diskSpace returns the size of a folder's file system, and what is free of it, in bytes.
func diskSpace(folder string) (size, free int64, err error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(folder, &disk); err != nil {
		return 0, 0, err
	}
	if disk.Blocks == 0 {
		// A file system without a limit reports none.
		return unlimited, unlimited, nil
	}
	block := uint64(disk.Bsize)
	return int64(min(disk.Blocks*block, unlimited)), int64(min(disk.Bavail*block, unlimited)), nil
}
