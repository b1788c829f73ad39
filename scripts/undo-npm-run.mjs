/** These would point another npm at Bide's folder, and nvm refuses to work beside a prefix. Other settings may be the user's. */
const ABOUT_THIS_RUN = /^(?:INIT_CWD|npm_(?!config_).*|npm_config_(?:\w*prefix|loglevel|user_agent|omit_lockfile\w*))$/

/** Takes out of an environment what `npm run` added: its variables, and Bide's own tools at the front of the PATH. */
export function undoNpmRun(env) {
  for (const name of Object.keys(env)) if (ABOUT_THIS_RUN.test(name)) delete env[name]
  const folders = (env.PATH ?? '').split(':')
  env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith('/node-gyp-bin')) + 1).join(':')
  return env
}
