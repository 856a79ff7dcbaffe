package operator

import "golang.org/x/sys/windows"

// diskSpace returns the size of a folder's file system, and what is free of it, in bytes.
func diskSpace(folder string) (size, free int64, err error) {
	path, err := windows.UTF16PtrFromString(folder)
	if err != nil {
		return 0, 0, err
	}
	var available, total uint64
	err = windows.GetDiskFreeSpaceEx(path, &available, &total, nil)
	return int64(total), int64(available), err
}
