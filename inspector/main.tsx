import { render } from 'preact'
import { App } from './shell/app.js'
import { listenForKeys } from './shell/listen-for-keys.js'
import { followAttention } from './state/attention.js'
import { followDaemon } from './state/daemon.js'
import { openConnection } from './state/connection.js'
import { followRoute } from './state/route.js'
import { followSessions } from './state/sessions.js'
import { takeToken } from './state/take-token.js'
import './styles/base.css'
import './styles/shell.css'
import './styles/home.css'
import './styles/session.css'
import './styles/pages.css'
import './styles/inspector.css'

const token = takeToken()
followRoute()
followSessions()
followDaemon()
followAttention()
listenForKeys()
openConnection(token)
render(<App />, document.body)
