// npm runs this for `npm install` and `npm pack` in a clone, and for an install from a folder or a git URL. Only some
// of those have installed the build tools first.
import { buildIfStale, hasEveryPackage, install, markInstalled, root } from './steps.mjs'

const { npm_command: command, npm_config_local_prefix: project, npm_config_global: isGlobal } = process.env
const npmJustInstalledHere = ['install', 'ci'].includes(command) && !isGlobal && `${project}/` === root

// npm hands -g on to the install that prepares a git URL, which then puts a link to a temporary folder in Bide's place.
if (isGlobal && process.env._PACOTE_NO_PREPARE_) {
  console.error(
    'npm cannot build a git URL under -g. Run `npm pack URL`, then `npm install -g` the file that it names.',
  )
  process.exit(1)
}
if (npmJustInstalledHere && hasEveryPackage(root)) markInstalled(root)
install(root)
buildIfStale()
