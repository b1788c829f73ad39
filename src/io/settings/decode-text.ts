/** Reads a file as people save it: UTF-8, or UTF-16 as Windows PowerShell writes, with any mark and line ends. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8'
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n')
}
