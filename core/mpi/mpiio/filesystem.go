package mpiio

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// fileSystem is what decides how a file is written safely. The zero value suits any that keeps POSIX's promises,
// as Lustre and GPFS do.
type fileSystem struct {
	// local says that all writers share one page cache, so that a store through a mapping changes no other byte.
	local bool
	// exported says that this machine may serve it by NFS. Its clients rewrite gaps under a lock, which only keeps out
	// the writers here if they lock too.
	exported bool
	// cached says that each node has a cache which may be stale, as on NFS. The client there also widens a write to
	// the whole of a cached page, unless the writer holds a lock. Taking a lock empties the cache, and dropping it
	// sends the writes to the server.
	cached bool
	// locksAreShared says that such a lock also keeps out the writers on other nodes.
	locksAreShared bool
}

func fileSystemOf(d *descriptor) fileSystem {
	var stat unix.Statfs_t
	err := d.use(func(number int) error { return unix.Fstatfs(number, &stat) })
	if err != nil {
		return fileSystem{}
	}
	switch stat.Type {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC,
		unix.OVERLAYFS_SUPER_MAGIC:
		return fileSystem{local: true, exported: servesNFS()}
	case unix.NFS_SUPER_MAGIC:
		// Without the list, the locks are taken to be local.
		mounts, _ := os.ReadFile("/proc/self/mountinfo")
		return fileSystem{cached: true, locksAreShared: locksReachServer(string(mounts), d.device)}
	}
	return fileSystem{}
}

// servesNFS looks for the statistics of the kernel's NFS server.
func servesNFS() bool { return unix.Access("/proc/net/rpc/nfsd", unix.F_OK) == nil }

// locksReachServer finds an NFS mount in the text of mountinfo. Each line there has the device third, and the
// file system's options last. Mounting with nolock shows as local_lock=all.
func locksReachServer(mounts string, device uint64) bool {
	name := fmt.Sprintf("%d:%d", unix.Major(device), unix.Minor(device))
	for line := range strings.Lines(mounts) {
		fields := strings.Fields(line)
		if len(fields) > 3 && fields[2] == name {
			options := strings.Split(fields[len(fields)-1], ",")
			return slices.Contains(options, "local_lock=none") || slices.Contains(options, "local_lock=flock")
		}
	}
	return false
}

// plainPath drops the prefix with which a program tells other MPIs the kind of file system.
func plainPath(name string) string {
	for _, prefix := range []string{"ufs:", "nfs:", "lustre:", "gpfs:"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}
