import { describe } from 'vitest'
import { realEngines, slowEngines } from '../support/real-engines.js'
import { engineStories } from './engine-stories.js'

describe.for([...realEngines.slice(1), ...slowEngines])('$name', engineStories)
