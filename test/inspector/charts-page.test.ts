import { expect, test } from 'vitest'
import { chartsPage } from '../../scripts/charts-page.js'
import { scriptedSite } from '../support/scripted-site.js'

test('docs/charts.md is what the machines give; `npm run charts` rewrites it', async () => {
  const { supervisor } = await scriptedSite()
  await expect(chartsPage(await supervisor.charts())).toMatchFileSnapshot('../../docs/charts.md')
})
