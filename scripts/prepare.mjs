// npm runs this for `npm install` and `npm pack` in a clone, and for an install from a folder or a git URL. Only some
// of those have installed the build tools first.
import { buildIfStale, hasEveryPackage, install, markInstalled, root } from './steps.mjs'

const { npm_command: command, npm_config_local_prefix: project, npm_config_global: isGlobal } = process.env
const npmJustInstalledHere = ['install', 'ci'].includes(command) && !isGlobal && `${project}/` === root

if (npmJustInstalledHere && hasEveryPackage(root)) markInstalled(root)
install(root)
buildIfStale()
