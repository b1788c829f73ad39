import { createRequire } from 'node:module'

/** Takes the kernel's exclusive lock on an open file, unless another has it. Closing the file, or dying, frees it. */
export const tryLock: (fd: number) => boolean = createRequire(import.meta.url)('fs-native-extensions').tryLock
