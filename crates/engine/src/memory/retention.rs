//! Forgets old turns, finished tasks and erased customers.

use reach_core::Timestamp;
use reach_core::memory::TaskKey;

use super::Memory;
use crate::Result;
use crate::store::{Tx, sql};

impl Memory {
    pub(crate) fn start(&self) {
        let memory = self.clone();
        self.base.scheduler.hourly("old memories", move || memory.clone().forget_old());
    }

    async fn forget_old(self) -> Result<()> {
        let (config, now) = (self.base.config(), self.base.clock.now());
        let turns = "DELETE FROM task_notes WHERE (task_key, seq) IN
                     (SELECT task_key, seq FROM task_notes WHERE kind = 'turn' AND at < $1 LIMIT 200)";
        self.base.store.purge(|| sql(turns).bind(now - config.memory.keep_turns)).await?;
        while self.forget_some_finished(now - config.memory.keep_closed).await? {}
        Ok(())
    }

    /// Says whether there were any.
    async fn forget_some_finished(&self, before: Timestamp) -> Result<bool> {
        let mut tx = self.base.store.begin().await?;
        let finished = sql("DELETE FROM tasks WHERE key IN (SELECT key FROM tasks
                            WHERE changed_at < $1 AND (state = 'closed' OR task_id IS NULL) LIMIT 50) RETURNING key");
        let keys: Vec<TaskKey> = finished.bind(before).all(&mut tx).await?;
        for rest in ["task_notes WHERE kind <> 'declined' AND", "task_seats WHERE"] {
            sql(format!("DELETE FROM {rest} task_key IN ")).push_list(&keys).run(&mut tx).await?;
        }
        tx.commit().await.map(|()| !keys.is_empty())
    }

    /// Removes the customer's tasks, and their notes in any other. Gives the number of notes.
    pub(crate) async fn erase(&self, tx: &mut Tx, user_id: &str) -> Result<u64> {
        let theirs = "task_key IN (SELECT key FROM tasks WHERE user_id = $1)";
        // Where customers share a scope, they can share a task, and what the others said is not this one's to erase.
        let notes = sql(format!("DELETE FROM task_notes WHERE user_id = $1 OR (user_id IS NULL AND {theirs})"));
        let erased = notes.bind(user_id).run(tx).await?;
        sql("UPDATE tasks SET user_id = (SELECT MIN(user_id) FROM task_notes WHERE task_key = key)
             WHERE user_id = $1 AND EXISTS (SELECT 1 FROM task_notes WHERE task_key = key)")
        .bind(user_id)
        .run(tx)
        .await?;
        sql(format!("DELETE FROM task_seats WHERE {theirs}")).bind(user_id).run(tx).await?;
        sql("DELETE FROM tasks WHERE user_id = $1").bind(user_id).run(tx).await?;
        Ok(erased)
    }
}
