import { render } from 'preact'
import { App } from './shell/app.js'
import { listenForKeys } from './shell/listen-for-keys.js'
import { openConnection, takeToken } from './state/daemon-link.js'
import { followDaemon } from './state/daemon-status.js'
import { forgetOldDrafts } from './state/drafts.js'
import { followSessions } from './state/live-sessions.js'
import { followRoute } from './state/route.js'
import { followAttention } from './state/tab-attention.js'

import './styles/base.css'
import './styles/shell.css'
import './styles/home.css'
import './styles/session.css'
import './styles/pages.css'
import './styles/phone.css'
import './styles/inspector.css'
import './tasks/tasks.css'

const token = takeToken()
followRoute()
followSessions()
forgetOldDrafts()
followDaemon()
followAttention()
listenForKeys()
openConnection(token)
render(<App />, document.body)
