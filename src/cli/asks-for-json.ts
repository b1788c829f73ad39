/** Whether a command line has `--json`, for what is printed before or without its being parsed. */
export function asksForJson(args: string[]): boolean {
  return args.find((arg) => arg === '--json' || arg === '--') === '--json'
}
