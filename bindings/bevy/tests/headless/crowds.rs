//! Units that keep apart.

use bevy::prelude::*;
use bevy_pathwave::*;

use crate::support::*;

#[derive(Resource, Default)]
struct Arrivals(Vec<Entity>);

#[test]
fn agents_pass_each_other_and_follow_the_game() {
    for plugin in [PathwavePlugin::default(), PathwavePlugin::default().lockstep(2)] {
        let mut app = server(plugin);
        app.init_resource::<Arrivals>()
            .add_observer(|it: On<Arrived>, mut all: ResMut<Arrivals>| all.0.push(it.entity));
        app.world_mut().spawn(NavMap::new(Map::from_fn(20, 5, |_| Terrain::OPEN).unwrap()));
        let [east, west] = [(0, 19), (19, 0)].map(|(from, to)| {
            let agent = (standing_on((from, 2)), Goal::cell((to, 2)), CrowdAgent::new(0.4, 8.0));
            app.world_mut().spawn(agent).id()
        });
        let at = |world: &World, unit| world.get::<Transform>(unit).unwrap().translation;
        run_until(&mut app, |world| {
            assert!(at(world, east).distance(at(world, west)) > 0.72);
            world.resource::<Arrivals>().0.len() == 2
        });
        assert_eq!(at(app.world(), east), standing_on((19, 2)).translation);
        assert!(app.world().get::<NavPath>(east).is_none());

        app.world_mut().despawn(west);
        app.world_mut().entity_mut(east).insert((standing_on((3, 0)), Goal::cell((0, 2))));
        run_until(&mut app, |world| {
            assert!(at(world, east).x < 4.0);
            world.resource::<Arrivals>().0.len() == 3
        });
        assert_eq!(at(app.world(), east), standing_on((0, 2)).translation);
        assert_eq!(
            app.world().get::<CrowdState>(east).unwrap().status(),
            Some(AgentStatus::Arrived)
        );

        app.world_mut().entity_mut(east).insert((Goal::cell((1, 2)), CrowdAgent::new(0.4, 200.0)));
        run_until(&mut app, |world| world.resource::<Arrivals>().0.len() == 4);
        app.world_mut().entity_mut(east).insert(Goal::cell((99, 2)));
        run_until(&mut app, |world| {
            world.get::<CrowdState>(east).unwrap().status() == Some(AgentStatus::NoPath)
        });
    }
}
