import { Option } from 'commander'

/** `--set name=value`, which may be given many times. */
export function setOption(description: string): Option {
  return new Option('--set <name=value>', description).argParser((flag, earlier: string[] = []) => [...earlier, flag])
}
