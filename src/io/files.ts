import { accessSync, constants, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, dirname, resolve } from 'node:path'

/** The file that a shell with this environment would run. */
export function findProgram(name: string, env: Record<string, string>, cwd = '.'): string | undefined {
  const folders = name.includes('/') ? ['.'] : (env.PATH ?? '').split(delimiter).filter(Boolean)
  return folders.map((folder) => resolve(cwd, folder, name)).find(isExecutable)
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/** False whatever is wrong with the path, since no agent could work there. */
export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch {
    return false
  }
}

/** Makes a folder and those above it. Node's own recursive `mkdir` loops for ever on a path under /proc. */
export function makeFolder(path: string, mode = 0o700): void {
  if (!existsSync(dirname(path))) makeFolder(dirname(path), mode)
  try {
    mkdirSync(path, { mode })
  } catch (error) {
    if (!existsSync(`${path}/`)) throw error
  }
}

interface NativeFiles {
  tryLock(fd: number, offset: number, length: number, isExclusive: boolean): void
  trimSync(fd: number, offset: number, length: number): void
}

/** The addon alone, and only when it is needed: its package's loader takes half as long as Node to start. */
export function nativeFiles(): NativeFiles {
  const addon = `fs-native-extensions/prebuilds/${process.platform}-${process.arch}/fs-native-extensions.node`
  return createRequire(import.meta.url)(addon)
}

/** Takes the kernel's exclusive lock on an open file, unless another has it. Closing the file, or dying, frees it. */
export function tryLock(fd: number): boolean {
  try {
    nativeFiles().tryLock(fd, 0, 0, true)
    return true
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === 'EAGAIN') return false
    throw error
  }
}

/** Reads a file as people save it: UTF-8, or UTF-16 as Windows PowerShell writes, with any mark and line ends. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8'
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n')
}

/**
 * Writes a file that only its owner can read, unless `prepare` changes that. A reader, or a crash, sees the old content
 * or the new, never a part.
 */
export function replaceFile(file: string, text: string, prepare?: (draft: string) => void): void {
  const draft = `${file}.${process.pid}.tmp`
  try {
    writeFileSync(draft, text, { mode: 0o600, flush: true })
    prepare?.(draft)
    renameSync(draft, file)
  } finally {
    rmSync(draft, { force: true })
  }
}
