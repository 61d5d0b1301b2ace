// Pinned to 1.5.1, which has no types of its own: 1.6.0 crashes Node 20 with a segmentation fault.
declare module "fs-native-extensions" {
  /** Takes an exclusive OS lock on an open file, if nobody holds one. */
  export function tryLock(fd: number): boolean;
}
