//! Finds the parts of a network that can be solved apart.

use nmrf_core::Network;
use nmrf_graph::Graph;

/// A network with its connected components, smallest first.
///
/// The scores of the components and the network's constant add up to the score of the whole.
#[derive(Clone, Debug)]
pub struct Components {
    network: Network,
    variables: Vec<Vec<usize>>,
    factors: Vec<Vec<usize>>,
    /// The position of each variable in its component.
    index: Vec<usize>,
}

impl Components {
    /// The components of `network`, whose [`variable_graph`] is `graph`, or the network itself if
    /// there are fewer than two.
    ///
    /// # Errors
    /// Gives the network back if it is connected.
    pub fn new(network: Network, graph: &Graph) -> Result<Self, Box<Network>> {
        let mut variables = nmrf_graph::components(graph);
        if variables.len() < 2 {
            return Err(Box::new(network));
        }
        variables.sort_by_key(Vec::len);
        let (mut component_of, mut index) =
            (vec![0; network.variable_count()], vec![0; network.variable_count()]);
        for (component, members) in variables.iter().enumerate() {
            members.iter().enumerate().for_each(|(own, &variable)| {
                (component_of[variable], index[variable]) = (component, own)
            });
        }
        let mut factors = vec![Vec::new(); variables.len()];
        (0..network.graph.factor_count())
            .for_each(|factor| factors[component_of[network.graph.scope(factor)[0]]].push(factor));
        Ok(Self { network, variables, factors, index })
    }

    /// The variables of each component, in the order that they have in it.
    pub fn variables(&self) -> &[Vec<usize>] {
        &self.variables
    }

    /// The factors of one component, in the order that they have in it.
    pub fn factors(&self, component: usize) -> &[usize] {
        &self.factors[component]
    }

    /// A copy of one component, with no constant.
    pub fn copy(&self, component: usize) -> Network {
        self.network.extract(
            &self.variables[component],
            self.factors[component].iter().copied(),
            &self.index,
        )
    }

    /// Like [`copy`](Self::copy), but it takes over the tables, so no component can be had afterwards.
    pub fn take(&mut self, component: usize) -> Network {
        let mut part = self.network.extract(&self.variables[component], [], &self.index);
        let (_, scopes) = self.network.graph.detach(part.domains().to_vec());
        part.graph = std::mem::take(&mut self.network.graph);
        let mut own =
            std::mem::take(&mut self.factors).swap_remove(component).into_iter().peekable();
        for (_, (scope, table)) in
            scopes.iter().enumerate().filter(|(factor, _)| own.next_if_eq(factor).is_some())
        {
            part.graph.push_factor(scope.iter().map(|&variable| self.index[variable]), table);
        }
        part
    }
}

/// Joins the variables of each factor in a cycle: as connected as a clique, at a linear size.
pub fn variable_graph(network: &Network) -> Graph {
    let mut edges = Vec::with_capacity(network.graph.factor_count());
    for scope in (0..network.graph.factor_count()).map(|factor| network.graph.scope(factor)) {
        edges.extend(scope.windows(2).map(|pair| (pair[0], pair[1])));
        edges.extend((scope.len() > 2).then(|| (scope[0], scope[scope.len() - 1])));
    }
    Graph::from_edges(network.variable_count(), edges.iter().copied())
}
