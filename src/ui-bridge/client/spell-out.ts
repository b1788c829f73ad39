export { spellOut } from '../../detect/unseen-characters.js'
